#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_r(const Site& site, const Action& action, Spelling& spelling) {
  if (const RebuildFile* file = rebuilding_by(env::OtherInstaller::Kind::r_package, action)) {
    const std::string name = is_plain_name(file->by.name) ? file->by.name : "NAME";
    if (!file->has_just_failed()) {
      spelling.by_hand.push_back("install " + name + " again in R, with install.packages(\"" + name + "\")");
    } else if (site.prefix().empty()) {
      // conda's R takes no binary from CRAN.
      spelling.by_hand.push_back("install CRAN's own build of " + name + ", with install.packages(\"" + name +
                                 "\", type = \"binary\")");
    }
  }
  const auto* library = std::get_if<SupplyLibrary>(&action);
  if (library != nullptr && env::installer_of(library->load_path).kind == env::OtherInstaller::Kind::gfortran) {
    spelling.by_hand.emplace_back(
        "install the GNU Fortran that it was built with; for R, that is on CRAN's page of tools for macOS");
  }
}

}  // namespace rpathfix::installers
