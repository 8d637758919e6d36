// "No such file" has a dozen causes. The load path, the file that asks and the places that were tried often tell which.
// Each function here recognises one shape and describes it, and the first that does has the error.
#include <algorithm>
#include <array>

#include "base/path.h"
#include "base/text.h"
#include "cure/other_installer_cures.h"
#include "diagnose/names.h"
#include "diagnose/text/path_shapes.h"
#include "dyld/search/shared_cache.h"
#include "env/library_name.h"
#include "env/places/other_installers.h"
#include "explain/text_writer.h"
#include "package/library_table.h"
#include "scan/hosts/python.h"
#include "scan/quirks.h"
#include "scan/relocation.h"

namespace rpathfix::explain {
namespace {

using Installer = env::OtherInstaller::Kind;

void say_request(TextWriter& writer) {
  if (!writer.asker().empty()) writer.say("{} asks for {}.", writer.short_name(writer.asker()), writer.library());
}

std::optional<package::Provider> provider_of(const TextWriter& writer) {
  return package::known_provider(env::mac_library_name(writer.leaf()));
}

/// Has conda install the library, or else Homebrew.
void advise_library(TextWriter& writer, std::string_view then = {}) {
  const std::optional<package::Provider> provider = provider_of(writer);
  if (!writer.is_in_conda()) {
    writer.advise(cure::installing_formula(writer.library()));
  } else if (provider) {
    writer.say("On conda-forge it comes with the package {}.", provider->package);
    writer.advise_conda(fmt::format("install {}{}", provider->spec, then), {provider->spec});
  }
}

bool in_package_cache(TextWriter& writer) {
  if (!lies_in_package_cache(writer.asker())) return false;
  writer.blame(writer.leaf() + " was not found");
  say_request(writer);
  writer.forget_prefix();
  writer.say(
      "That path is in conda's package cache, where no library is beside it. Either it was run from there, or macOS "
      "gave a hard-linked file the cache's name for it, which happens now and then.");
  writer.advise("run the environment's copy; if you did, reinstall its package with --copy");
  return true;
}

bool in_placeholder(TextWriter& writer) {
  std::vector<std::string> paths = {writer.library()};
  // Many sound files carry a dead rpath, so it counts only if no other leads into the prefix.
  const auto is_in_prefix = [&](const paste::Tried& tried) {
    return !writer.prefix().empty() && path::normalize(path::parent(tried.path)) == writer.prefix() + "/lib";
  };
  if (std::ranges::none_of(writer.error().tried, is_in_prefix)) {
    for (const paste::Tried& tried : writer.error().tried) paths.push_back(tried.path);
  }
  for (const std::string& path : paths) {
    const std::string placeholder = scan::placeholder_in(path);
    // During a build, the prefix really has such a name.
    if (placeholder.empty() || writer.asker().starts_with(placeholder)) continue;
    writer.evidence().placeholder = placeholder;
    writer.blame("a placeholder from the build was never replaced");
    writer.say("{} looks in {}, which the installer should have replaced with the environment's path.",
               writer.asker().empty() ? "The file" : writer.short_name(writer.asker()), placeholder);
    writer.advise("run `rpathfix fix` on that Mac, which makes the path relative");
    writer.advise("update its package, or reinstall it with --force-reinstall");
    return true;
  }
  return false;
}

bool of_venv(TextWriter& writer) {
  const std::string& program = writer.asker();
  const Installer installer = env::installer_of(program).kind;
  const bool is_python =
      text::lower(path::leaf(program)).starts_with("python") && path::parent(program).ends_with("/bin");
  const bool is_named_so = text::contains(program, "venv") || text::contains(program, "virtualenv");
  const bool may_be_venv =
      is_named_so || (!writer.is_in_conda() && (installer == Installer::unknown || text::contains(program, "/envs/")));
  const bool is_pythons_own = scan::python::interpreter.is_library(writer.library()) || writer.leaf() == ".Python";
  if (!is_python || !may_be_venv || !(is_pythons_own || (is_named_so && writer.library().starts_with('@'))))
    return false;
  writer.evidence().venv_is_cut_off = true;
  writer.headline("this venv can't start because its python is cut off from the one that it was made from");
  say_request(writer);
  writer.say("The venv holds a copy of the interpreter. {}",
             path::is_absolute(writer.library()) || writer.leaf() == ".Python"
                 ? "The python that it was copied from has been upgraded or removed since."
                 : "The copy looks for its library beside itself, and that stayed behind.");
  writer.advise(
      "make the venv anew with `python3 -m venv`, which links and does not copy, and install its packages again");
  return true;
}

bool in_system(TextWriter& writer) {
  if (!dyld::is_system_path(writer.library())) return false;
  writer.blame(fmt::format("this macOS does not have {}", writer.leaf()));
  say_request(writer);
  if (const std::optional<Version> dropped = dyld::dropped_in(writer.library())) {
    writer.say("macOS {} and later no longer have it.", dropped->str());
    writer.advise("move to a build that does without it");
  } else {
    writer.say("That folder is the system's, so the file was built for another release of macOS.");
    writer.advise("install a build for this macOS, or upgrade macOS");
  }
  writer.advise(cure::rebuilding(writer.asker()));
  return true;
}

bool is_second_python(TextWriter& writer) {
  if (!scan::python::is_libpython(writer.library()) || !writer.asker().ends_with(".so") ||
      env::installer_of(writer.asker()).kind == Installer::r_package) {
    return false;
  }
  writer.evidence().is_foreign_path = path::is_absolute(writer.library());
  writer.blame("it is linked to the library of another python");
  say_request(writer);
  writer.say("Do not make it findable: the interpreter has its own, and a second one would crash it.");
  writer.advise(cure::rebuilding(writer.asker()));
  writer.advise("build the module with -undefined dynamic_lookup, and do not link libpython");
  return true;
}

bool in_former_prefix(TextWriter& writer) {
  const std::string former = prefix_by_shape(writer.library());
  if (!writer.is_in_conda() || former == writer.prefix() || path::leaf(former) != path::leaf(writer.prefix()) ||
      is_shortened(former + "/") || is_shortened(writer.prefix() + "/")) {
    return false;
  }
  writer.evidence().former_prefix = former;
  writer.blame("the environment was moved from " + former);
  say_request(writer);
  writer.advise("make the environment anew where it now is, or move it back");
  writer.advise("run `rpathfix fix` on that Mac, which mends the binaries");
  return true;
}

bool in_other_installation(TextWriter& writer) {
  const std::string& library = writer.library();
  const env::OtherInstaller installer = env::installer_of(library);
  const bool is_own = installer.kind != Installer::homebrew && !writer.prefix().empty() &&
                      path::is_within(path::normalize(library), writer.prefix());
  if (!path::is_absolute(library) || is_own || library == writer.error().dlopen) return false;
  writer.evidence().is_foreign_path = true;
  writer.blame(fmt::format("{} is expected {}, and is not there", writer.leaf(),
                           diagnose::place_in_words(library, writer.asker())));
  say_request(writer);
  if (env::is_on_build_machine(library, writer.asker())) {
    writer.say("That is a fault of the build, which its maker should hear of.");
    writer.advise("move to another version or source of its package, or build it on that Mac");
    advise_library(writer, ", and run `rpathfix fix`");
    return true;
  }
  const std::optional<cure::Cure> rebuilding = cure::rebuilding(writer.asker());
  const bool is_numbered = !env::LibraryName::of(library).version.empty() || text::contains(library, "/Versions/");
  const bool may_have_moved_on = installer.kind == Installer::homebrew && is_numbered;
  // dyld also tries the path with its links followed, which shows the version that is installed.
  const auto is_keg = [&](const paste::Tried& tried) {
    return tried.path != library && text::contains(tried.path, "/Cellar/" + installer.name) &&
           !tried.path.ends_with(library);
  };
  const bool is_installed = std::ranges::any_of(writer.error().tried, is_keg);
  if (may_have_moved_on || is_installed) {
    writer.say("{} an upgrade has replaced or moved that library.",
               is_installed ? "The formula is installed, and" : "Either the formula is not installed, or");
    writer.advise(
        rebuilding.value_or(cure::Cure{"upgrade or reinstall the program, so that it uses the version that is there"}));
  }
  if (installer.prefix == "/usr/local" && !is_installed && !writer.asker().starts_with("/usr/local/")) {
    writer.say("Only the Intel Homebrew installs there. The one for Apple silicon uses /opt/homebrew.");
  }
  if (!is_installed) writer.advise(cure::installing_at(library));
  if (writer.is_in_conda() || path::parent(library) == "/usr/local/lib")
    advise_library(writer, ", and run `rpathfix fix`");
  if (!may_have_moved_on && !is_installed) writer.advise(rebuilding);
  if (installer.kind == Installer::unknown && !rebuilding)
    writer.advise("install what puts the library there, or build the file again");
  return true;
}

bool by_name_alone(TextWriter& writer) {
  if (writer.error().library.empty() || writer.asker().empty() || !scan::is_bare(writer.library())) return false;
  writer.evidence().requester = writer.asker();
  writer.blame(fmt::format("{} is asked for without saying where it is", writer.leaf()));
  writer.say("{} names it only as {}, so macOS looks from the working folder and in a few system folders.",
             writer.short_name(writer.asker()), writer.library());
  writer.advise("find the library, and put its full path in the file, with `rpathfix edit -change NAME PATH FILE`");
  if (writer.is_in_conda()) advise_library(writer, " if it is missing, and run `rpathfix fix`");
  writer.advise(cure::rebuilding(writer.asker()));
  return true;
}

bool of_framework(TextWriter& writer) {
  if (!scan::has_quirk(writer.library(), scan::Quirk::loaded_on_import) || writer.asker().empty()) return false;
  const std::string name = diagnose::everyday_name(writer.asker());
  writer.blame(writer.leaf() + " was not found");
  say_request(writer);
  writer.say(
      "That is part of a framework, such as torch, which must be imported first. The version that is installed does "
      "not have it.");
  writer.advise(
      fmt::format("install versions of {} and its framework that were made for each other, from one source", name));
  return true;
}

/// A wheel such as xgboost's has rpaths to where the library is usually installed.
bool by_rpath_to_installer(TextWriter& writer) {
  if (writer.is_in_conda() || env::installer_of(writer.asker()).kind == Installer::homebrew) return false;
  for (const paste::Tried& tried : writer.error().tried) {
    const env::OtherInstaller installer = env::installer_of(tried.path);
    const std::string_view formula = package::known_formula(writer.leaf());
    const bool is_another_formula =
        installer.name.starts_with("python") ||
        (!formula.empty() && !installer.name.empty() && !installer.name.starts_with(formula));
    std::optional<cure::Cure> cure =
        is_another_formula || !writer.library().starts_with("@rpath/") ? std::nullopt : cure::installing_at(tried.path);
    if (!cure || cure->steps.empty()) continue;
    writer.blame(fmt::format("{} is expected in {}, and is not there", writer.leaf(), env::title_of(installer.kind)));
    say_request(writer);
    writer.advise(std::move(cure));
    writer.advise(cure::rebuilding(writer.asker()));
    return true;
  }
  return false;
}

bool without_rpath(TextWriter& writer) {
  const std::vector<paste::Tried>& tried = writer.error().tried;
  const auto is_elsewhere = [&](const paste::Tried& one) { return env::is_on_build_machine(one.path, writer.asker()); };
  const auto is_of_no_use = [&](const paste::Tried& one) { return is_default_place(one.path) || is_elsewhere(one); };
  const bool has_none = had_no_rpaths(writer.error());
  if (!has_none && (!writer.library().starts_with("@rpath/") || tried.empty() ||
                    env::is_on_build_machine(writer.asker(), "") || !std::ranges::all_of(tried, is_of_no_use))) {
    return false;
  }
  writer.evidence().lacks_rpath = true;
  writer.blame(fmt::format("macOS is not told where {} is", writer.leaf()));
  say_request(writer);
  writer.say("A file carries a list of folders to search, its rpaths. {}, so installing the library is not enough.",
             has_none ? "Neither this one nor its program has any" : "These lead only to the machine that built it");
  const bool is_in_system = scan::has_quirk(writer.library(), scan::Quirk::same_in_system);
  if (is_in_system) writer.say("macOS has its own, in /usr/lib.");
  if (is_in_system && path::is_absolute(writer.asker()) && !is_shortened(writer.asker())) {
    writer.advise(cure::Cure{
        "use the one that macOS has",
        {{"rpathfix", "edit", "-change", writer.library(), path::join("/usr/lib", writer.leaf()), writer.asker()}}});
  }
  writer.advise(writer.is_in_conda() ? "give the same text to `rpathfix explain` on that Mac, which can add the rpath"
                                     : "add the library's folder, with `rpathfix edit -add_rpath FOLDER FILE`");
  writer.advise("build it again, linking with -Wl,-rpath,FOLDER");
  return true;
}

bool beside_the_file(TextWriter& writer) {
  const bool is_bundled =
      writer.library().starts_with("@loader_path/") || writer.library().starts_with("@executable_path/");
  if (!is_bundled || writer.asker().empty() ||
      (writer.is_in_conda() && provider_of(writer) && !text::contains(writer.library() + writer.asker(), ".dylibs/"))) {
    return false;
  }
  writer.blame(fmt::format("{}, which should have come with it, is not there", writer.leaf()));
  say_request(writer);
  writer.say(
      "That path starts from the file's own folder. Either the library was left out or deleted, or the file was moved "
      "away from it.");
  writer.advise(cure::rebuilding(writer.asker()).value_or(cure::Cure{"install it again, whole"}));
  return true;
}

bool of_earlier_version(TextWriter& writer) {
  const std::optional<package::Provider> provider = provider_of(writer);
  if (!provider || !provider->is_superseded || writer.error().library.empty()) return false;
  writer.evidence().is_superseded = true;
  writer.blame(fmt::format("{} is needed, and another version is likely installed", writer.leaf()));
  say_request(writer);
  writer.say("Only {} has that name. Other versions are not compatible, so do not link one to it.", provider->spec);
  // Going back would take conda's own library from it.
  const bool endangers_conda = writer.is_in_root() && scan::has_quirk(writer.library(), scan::Quirk::loaded_by_conda) &&
                               !scan::has_quirk(writer.asker(), scan::Quirk::needed_by_conda);
  if (endangers_conda) {
    writer.advise("install a newer build of the package that needs it, or give that package an environment of its own");
    return true;
  }
  if (!writer.advise_conda("install " + provider->spec, {provider->spec}))
    writer.advise(cure::rebuilding(writer.asker()));
  writer.advise("update the package that needs it, from the channel that the library comes from");
  return true;
}

bool of_other_channel(TextWriter& writer) {
  const std::optional<package::Provider> provider = provider_of(writer);
  if (!scan::has_quirk(writer.library(), scan::Quirk::conda_forges_number) || !writer.is_in_conda() || !provider)
    return false;
  writer.evidence().is_superseded = true;
  writer.blame(fmt::format("{} is needed, and another channel's is likely installed", writer.leaf()));
  say_request(writer);
  writer.say("That is conda-forge's name for it. The defaults channel gives the library another number.");
  writer.advise_conda(fmt::format("take {} from conda-forge", provider->package),
                      {writer.conda_forge() + "::" + provider->package});
  return true;
}

bool of_blas_family(TextWriter& writer) {
  if (!scan::has_quirk(writer.library(), scan::Quirk::blas_alias) || !writer.is_in_conda()) return false;
  writer.blame(writer.leaf() + " was not found");
  say_request(writer);
  writer.say(
      "In {} that is a link into the BLAS library. Most likely it leads to a version that is no longer installed.",
      writer.prefix());
  writer.advise_conda("install the whole BLAS family again, from one channel",
                      {"--force-reinstall", "libblas", "libcblas", "liblapack", "libopenblas"});
  return true;
}

bool opened_by_name(TextWriter& writer) {
  if (writer.library().empty() || writer.library() != writer.error().dlopen) return false;
  writer.headline(writer.leaf() + " was not found");
  writer.say("The program asked for {} while it ran.", writer.library());
  if (text::contains(writer.library(), "/")) {
    writer.advise(cure::installing_at(writer.library()));
    writer.advise(
        cure::rebuilding(writer.library())
            .value_or(cure::Cure{"install the library there, or correct the path in the program's settings"}));
    return true;
  }
  advise_library(writer);
  writer.say("macOS does not look in /opt/homebrew/lib for a name alone, so it may be installed already.");
  writer.advise(cure::searching_in("/opt/homebrew/lib"));
  return true;
}

}  // namespace

void describe_absence(TextWriter& writer) {
  constexpr std::array shapes = {in_package_cache,
                                 in_placeholder,
                                 of_venv,
                                 in_system,
                                 is_second_python,
                                 in_former_prefix,
                                 in_other_installation,
                                 by_name_alone,
                                 of_framework,
                                 by_rpath_to_installer,
                                 without_rpath,
                                 beside_the_file,
                                 of_earlier_version,
                                 of_other_channel,
                                 of_blas_family,
                                 opened_by_name};
  writer.evidence().outcome = dyld::Outcome::absent;
  if (std::ranges::any_of(shapes, [&](const auto& describes) { return describes(writer); })) return;
  writer.blame(writer.leaf() + " was not found");
  say_request(writer);
  writer.say("The text cannot tell whether it is missing from {}, or there under another version.",
             writer.prefix().empty() ? "that Mac" : writer.prefix());
  if (scan::has_quirk(writer.library(), scan::Quirk::same_in_system) && writer.error().tried.empty()) {
    writer.say("macOS has its own in /usr/lib, and looks there unless DYLD_FALLBACK_LIBRARY_PATH is set.");
    writer.advise(cure::Cure{"stop setting that variable", {{"unset", "DYLD_FALLBACK_LIBRARY_PATH"}}});
  }
  advise_library(writer);
  if (writer.is_in_conda()) {
    writer.advise("update the package that needs it and the library's together, from one channel");
  } else {
    writer.advise(cure::rebuilding(writer.asker()));
  }
}

}  // namespace rpathfix::explain
