#include "base/text.h"
#include "diagnose/rule.h"
#include "scan/faults/obstacle.h"

namespace rpathfix::diagnose::rules::missing_file {
namespace {

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  if (const std::optional<scan::Obstacle> obstacle = scan::obstacle_of(context.env(), fault)) {
    if (obstacle->kind != scan::Obstacle::Kind::missing_file) return std::nullopt;
    // What one package has lost went together, and comes back together.
    return Cause{obstacle->path, {context.package_key(obstacle->path)}};
  }
  // A post-link script names its files before there is a record of them.
  const Root& root = context.first_root(fault);
  const bool is_the_file_itself = fault.requester.empty() && root.named && !root.seen_to_fail;
  return is_the_file_itself ? std::optional(Cause{root.path}) : std::nullopt;
}

void investigate(const ActivatedEnv& /*env*/, Finding& finding) {
  finding.packages.at_fault.may_differ_from_package = finding.packages.owner != nullptr;
}

void describe(FindingWriter& writer) {
  const std::string file = writer.short_name(writer.finding().path());
  if (writer.packages().owner == nullptr) {
    writer.headline(file + " is not there");
    return;
  }
  writer.blame(writer.file() + " has gone missing");
  writer.say("{} installed {}, and something has deleted it since.", title_of(*writer.packages().owner), file);
  if (const std::size_t others = writer.finding().paths.size() - 1; others > 0) {
    writer.say("It has also lost {}.", text::count(others, "other file"));
  }
  if (writer.library() != writer.file()) writer.say("{} is a link that leads to it.", writer.library());
}

}  // namespace

extern const Rule rule = {
    .name = "missing-file",
    .summary = "An installed package lists the file, and it is gone",
    .explanation = R"(The package's record says that the file was installed, but it is not on the disk.
An interrupted install, a clean-up tool, `pip uninstall`, or the removal of another
package that had the same file can do that. Links that dangle because of it are
part of the same finding.

The repair is to put the file back. `rpathfix fix` takes it from the package cache
if the copy there has the recorded hash. Otherwise reinstall that one package with
--force-reinstall; a plain install sees the record and does nothing.

It is tempting to copy a file of that name from elsewhere. It may be another build,
with other dependencies, and the package manager will not know.)",
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::missing_file
