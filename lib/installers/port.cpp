#include "base/path.h"
#include "installers/spelling.h"

namespace rpathfix::installers {

void spell_port(const Site& /*site*/, const Action& action, Spelling& spelling) {
  constexpr auto macports = env::OtherInstaller::Kind::macports;
  if (rebuilding_by(macports, action) != nullptr)
    spelling.run({"sudo", "port", "rev-upgrade"}, "have MacPorts rebuild what is broken");
  const auto* library = std::get_if<SupplyLibrary>(&action);
  if (library != nullptr && env::installer_of(library->load_path).kind == macports) {
    spelling.by_hand.push_back("install the port that has " + std::string(path::leaf(library->load_path)) +
                               ", if you use MacPorts");
  }
}

}  // namespace rpathfix::installers
