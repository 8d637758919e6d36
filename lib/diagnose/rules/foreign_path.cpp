#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "dyld/search/shared_cache.h"
#include "env/library_name.h"
#include "env/places/other_installers.h"
#include "scan/providers/providers.h"

namespace rpathfix::diagnose::rules::foreign_path {
namespace {

bool accounts_for(const Evidence& evidence) {
  return evidence.duplicated == Runtime::python && path::is_absolute(evidence.library);
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const ActivatedEnv& env = context.env();
  if (fault.requester.empty() || !path::is_absolute(fault.load_path)) return std::nullopt;
  const std::string wanted = path::normalize(env.disk().resolve(fault.load_path).path);
  const std::string& home = env.home_of(fault.requester).prefix();
  const env::OtherInstaller installer = env::installer_of(fault.load_path);
  // Homebrew's python shares its prefix with every other formula.
  const bool may_be_own =
      env.may_be_repaired() || (!env.loose() && installer.kind != env::OtherInstaller::Kind::homebrew);
  if (may_be_own && env::area_of(env.disk(), home, wanted) == env::Area::own) return std::nullopt;
  const std::vector<std::string> libraries = scan::nearby_libraries(env, fault);
  if (libraries.empty()) {
    const auto is_beside_it = [&](const std::string& other) {
      return path::parent(other) == path::parent(wanted) || path::leaf(other) == path::leaf(wanted);
    };
    if (dyld::is_system_path(fault.load_path) || std::ranges::any_of(scan::other_versions(env, fault), is_beside_it)) {
      return std::nullopt;
    }
  }
  // One formula, like XQuartz, brings several libraries.
  const bool one_source = !installer.name.empty() || installer.kind == env::OtherInstaller::Kind::xquartz ||
                          installer.kind == env::OtherInstaller::Kind::gfortran;
  return Cause{fault.requester,
               {one_source ? std::string(path::parent(fault.load_path)) : fault.load_path},
               {.candidate = libraries.empty() ? "" : libraries.front()}};
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  if (finding.evidence.candidate.empty()) add_supplier(env, finding);
  // If the formula has never been on this Mac, the wheel came with the path.
  const bool has_formula = env::is_installed(env.disk(), env::installer_of(finding.evidence.library));
  packages.at_fault.may_be_built_here = has_formula && packages.owner != nullptr && packages.owner->is_wheel();
  packages.at_fault.faulty_builds = {finding.paths, "see whether a newer build brings its own"};
}

std::string is_not_there(const std::string& load_path, const std::string& requester) {
  return fmt::format("{} is expected {}, and is not there", path::leaf(load_path),
                     place_in_words(load_path, requester));
}

void describe(FindingWriter& writer) {
  const std::string& load_path = writer.fault().load_path;
  writer.blame(is_not_there(load_path, writer.finding().path()));
  writer.say("{} asks for {}, where the library was on the machine that built it.",
             writer.with_owner(writer.finding().path()), load_path);
  writer.say_other_libraries();
  if (const std::string& library = writer.evidence().candidate; !library.empty()) {
    writer.say("{} {}.",
               writer.env().holds(library) && !writer.env().is_shipment() ? "The environment has its own,"
                                                                          : "There is one near it,",
               writer.with_owner(library));
    return;
  }
  if (const env::Parcel& parcel = writer.packages().parcel; parcel && parcel.kind != env::Parcel::Kind::keg)
    writer.say("Whoever packed {} left that library out.", env::title_of(parcel));
  writer.say_supplier();
  const env::OtherInstaller installer = env::installer_of(load_path);
  if (!installer.name.empty() && env::is_installed(writer.env().disk(), installer)) {
    writer.say("The formula {} is installed, and no longer has that file.", installer.name);
  }
}

bool read(TextWriter& writer) {
  using Kind = env::OtherInstaller::Kind;
  const std::string& library = writer.library();
  const env::OtherInstaller installer = env::installer_of(library);
  const bool is_own = installer.kind != Kind::homebrew && !writer.prefix().empty() &&
                      path::is_within(path::normalize(library), writer.prefix());
  if (!writer.is_absent() || !path::is_absolute(library) || is_own || library == writer.error().dlopen ||
      dyld::is_system_path(library))
    return false;
  writer.not_found(is_not_there(library, writer.asker()));
  if (env::is_on_build_machine(library, writer.asker())) {
    writer.say("That is a fault of the build, which its maker should hear of.");
    writer.advise("move to another version or source of its package, or build it on the Mac that runs it");
    writer.suspect_absence();
    return true;
  }
  // dyld also tries the path with its links followed, which shows the version that is installed.
  const bool is_installed = std::ranges::any_of(writer.error().tried, [&](const paste::Tried& tried) {
    return text::contains(tried.path, "/Cellar/" + installer.name) && !tried.path.ends_with(library);
  });
  const bool is_numbered = !env::LibraryName::of(library).version.empty() || text::contains(library, "/Versions/");
  if (is_installed || (installer.kind == Kind::homebrew && is_numbered)) {
    writer.say("{} an upgrade has replaced or moved that library.",
               is_installed ? "The formula is installed, and" : "Either the formula is not installed, or");
    writer.packages().absence.may_be_upgraded = true;
    writer.suspect_build("upgrade or reinstall the program, so that it uses the version that is there");
  } else {
    writer.suspect_build(
        installer.kind == Kind::unknown ? "install what puts the library there, or build the file again" : "");
  }
  if (installer.prefix == "/usr/local" && !is_installed && !writer.asker().starts_with("/usr/local/")) {
    writer.say("Only the Intel Homebrew installs there. The one for Apple silicon uses /opt/homebrew.");
  }
  if (!is_installed) writer.packages().absence.places_in_text.push_back(library);
  if (writer.is_in_conda() || path::parent(library) == "/usr/local/lib") writer.suspect_absence();
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "foreign-path",
    .summary = "An absolute path leads into Homebrew, a build machine or the like",
    .explanation = R"(The file names its library by a full path that was right where it was built, such as
/usr/local/opt/libomp/lib/libomp.dylib. This is common in wheels, and in anything
that pip compiled against Homebrew before a Homebrew upgrade.

If the environment has a library of that name, `rpathfix fix` rewrites the path to
reach it, once the architecture and the symbols agree. If not, install the library
in the environment first, or install the package from conda instead of pip.

It is tempting to fake the missing folders with links, or to add an rpath. The
links break at the next change outside the environment, and macOS ignores rpaths
for a full path. Installing a second libomp beside conda's leads to OMP: Error #15.)",
    .recipe_advice = "link against a copy that the package ships or requires, through @rpath or @loader_path",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::foreign_path
