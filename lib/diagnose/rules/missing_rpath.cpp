#include "base/path.h"

#include <algorithm>
#include "diagnose/rule.h"
#include "env/places/other_installers.h"
#include "scan/providers/providers.h"
#include "scan/quirks.h"
#include "scan/relocation.h"

namespace rpathfix::diagnose::rules::missing_rpath {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.lacks_rpath; }

/// A library that a conda package's dependency may bring is a fault only if no rpath leads into the prefix.
bool misses_dependencies(const ActivatedEnv& env, const Fault& fault) {
  const scan::Packaged* packaged = env.packaged();
  return packaged != nullptr && packaged->lacks_dependencies && packaged->package &&
         is_conda_package(&*packaged->package) && fault.load_path.starts_with("@rpath/");
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const std::vector<std::string> libraries = scan::nearby_libraries(context.env(), fault);
  if (libraries.empty())
    return misses_dependencies(context.env(), fault) ? std::optional(Cause{fault.requester}) : std::nullopt;
  if (fault.requester.empty()) return Cause{fault.load_path, {}, {.candidate = libraries.front()}};
  // One rpath serves all the needs of a file, and one mistake in a recipe all the files of a package.
  Cause cause{fault.requester,
              {fault.requester, context.package_key(fault.requester) + fault.load_path},
              {.candidate = libraries.front()}};
  if (fault.load_path.starts_with("@executable_path/")) cause.evidence.program = context.first_root(fault).host;
  return cause;
}

void investigate(const ActivatedEnv& /*env*/, Finding& finding) {
  finding.packages.at_fault.faulty_builds = {finding.paths, "see whether a newer build has it right", true};
}

void describe(FindingWriter& writer) {
  const std::string& library = writer.evidence().candidate;
  const std::string file = writer.finding().path();
  writer.blame(fmt::format("macOS is not told where {} is", writer.library()));
  if (library.empty()) {
    writer.say("A dependency may bring it, but no rpath of {} leads into the prefix. It needs one such as {}.",
               writer.short_name(file), scan::from_loader(path::join(writer.env().prefix(), "lib"), file));
    return;
  }
  writer.say("The library is installed, as {}.", writer.with_owner(library));
  if (!writer.fault().load_path.starts_with("@rpath/") || writer.fault().requester.empty()) {
    writer.say("{} asks for it at {}, where it is not.", writer.with_owner(file), writer.fault().load_path);
    if (const std::string& program = writer.evidence().program; !program.empty())
      writer.say("That path starts from the program that opens it, which is {}.", writer.with_owner(program));
  } else {
    writer.say("A file carries a list of folders to search, its rpaths, and {} has none that leads there.",
               writer.with_owner(file));
    const bool stay_together = writer.env().holds(file) == writer.env().holds(library);
    writer.say("Whoever builds it should link with -Wl,-rpath,{}.",
               stay_together ? scan::from_loader(path::parent(library), file) : std::string(path::parent(library)));
  }
}

/// The old loader lists no places. A file that no installer put there was most likely linked by hand, with -L alone.
bool read_own_build(TextWriter& writer) {
  const std::string& asker = writer.asker();
  if (!writer.error().tried.empty() || !writer.library().starts_with("@rpath/") || !path::is_absolute(asker) ||
      !writer.prefix().empty() || writer.packages().parcel || asker.starts_with("/usr/") ||
      env::installer_of(asker).kind != env::OtherInstaller::Kind::unknown ||
      scan::has_quirk(writer.library(), scan::Quirk::same_in_system))
    return false;
  writer.evidence().lacks_rpath = true;
  writer.not_found(fmt::format("macOS is likely not told where {} is", writer.leaf()));
  writer.say("A file carries a list of folders to search, its rpaths. One that is linked with -L alone has none.");
  writer.advise("add the library's folder, with `rpathfix edit -add_rpath FOLDER FILE`");
  writer.advise("build it again, linking with -Wl,-rpath,FOLDER");
  return true;
}

bool read(TextWriter& writer) {
  const std::vector<paste::Tried>& tried = writer.error().tried;
  const auto is_of_no_use = [&](const paste::Tried& one) {
    return is_default_place(one.path) || env::is_on_build_machine(one.path, writer.asker());
  };
  const bool has_none = had_no_rpaths(writer.error());
  const bool leads_to_builder = writer.library().starts_with("@rpath/") && !tried.empty() &&
                                !env::is_on_build_machine(writer.asker(), "") &&
                                std::ranges::all_of(tried, is_of_no_use);
  // A framework's extension needs no rpath, since the framework is imported first.
  const bool needs_none = scan::has_quirk(writer.library(), scan::Quirk::loaded_on_import) && !writer.asker().empty();
  if (!writer.is_absent() || needs_none) return false;
  if (!has_none && !leads_to_builder) return read_own_build(writer);
  writer.evidence().lacks_rpath = true;
  writer.not_found(fmt::format("macOS is not told where {} is", writer.leaf()));
  writer.say("A file carries a list of folders to search, its rpaths. {}, so installing the library is not enough.",
             has_none ? "Neither this one nor its program has any" : "These lead only to the machine that built it");
  if (scan::has_quirk(writer.library(), scan::Quirk::same_in_system)) writer.say("macOS has its own, in /usr/lib.");
  if (writer.is_in_conda()) {
    writer.leave_to_that_mac("give the same text to `rpathfix explain` on that Mac, which can add the rpath");
  } else {
    writer.advise("add the library's folder, with `rpathfix edit -add_rpath FOLDER FILE`");
  }
  writer.advise("build it again, linking with -Wl,-rpath,FOLDER");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "missing-rpath",
    .summary = "The library is there, but not in a folder that macOS is told to search",
    .explanation = R"(A name that starts with @rpath is looked for in a list of folders, the rpaths. They
are recorded in the file that asks, and in each file that led to it, up to the
program. Here none of them reaches the library. The build may have recorded none, or
a folder on the builder's machine. Or the file relies on the rpath of conda's
python, and another program is loading it.

The cure is to add one rpath that is relative to the file, and to sign the file
again. `rpathfix fix` does so after checking that no other library is then found
in a new place. A recipe should link with -Wl,-rpath,@loader_path/... instead.

It is tempting to export DYLD_LIBRARY_PATH. That changes the search for every
library of every program that you start, and is itself a common cause of failures.)",
    .recipe_advice = "add the rpath as it is linked, or afterwards with `rpathfix edit -add_rpath`",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::missing_rpath
