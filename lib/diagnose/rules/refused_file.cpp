#include <algorithm>
#include <array>

#include "base/text.h"
#include "diagnose/rule.h"
#include "dyld/checks/validation.h"
#include "scan/faults/obstacle.h"

namespace rpathfix::diagnose::rules::refused_file {
namespace {

using dyld::Outcome;

bool accounts_for(const Evidence& evidence) {
  constexpr std::array outcomes = {Outcome::zero_fill_offset, Outcome::misaligned_strings, Outcome::reported};
  return std::ranges::count(outcomes, evidence.outcome) > 0;
}

/// The tools that made one file of a package made the others too.
std::string key_of(const RuleContext& context, const std::string& path, std::optional<Outcome> outcome) {
  return fmt::format("{} {}", static_cast<int>(outcome.value_or(Outcome::reported)), context.package_key(path));
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::optional<Cause> cause = claim_refusal(context, fault, accounts_for);
  if (cause) cause->keys = {key_of(context, cause->path, cause->evidence.outcome)};
  return cause;
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  for (const auto& [path, image] : context.survey().images) {
    if (image.slice == nullptr || !context.is_in_scope(path)) continue;
    const std::optional<dyld::LaterRefusal> later =
        dyld::later_refusal(*image.slice, image.file->image().size, env.settings().macos);
    if (!later) continue;
    causes.push_back({.path = path,
                      .keys = {key_of(context, path, later->rejection.outcome)},
                      .evidence = {.outcome = later->rejection.outcome,
                                   .refused_from = later->release,
                                   .reason = later->rejection.reason},
                      .affected = context.paths_of(image.roots)});
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  packages.at_fault.may_differ_from_package = finding.evidence.outcome == Outcome::reported &&
                                              is_conda_package(packages.owner) &&
                                              env.owner_with_matching_hash(finding.path()) == nullptr;
  packages.at_fault.faulty_builds = {finding.paths, "move to a newer build"};
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  const Evidence& evidence = finding.evidence;
  if (evidence.refused_from) {
    writer.headline(fmt::format("{} will stop loading on macOS {}, which refuses {}",
                                text::listed(everyday_names(finding.affected)), evidence.refused_from->str(),
                                writer.file()));
  } else {
    writer.blame("macOS refuses " + writer.file());
  }
  writer.say_owner();
  writer.say("In the loader's words: {}.", finding.faults.empty()
                                               ? evidence.reason
                                               : scan::obstacle_of(writer.env(), writer.fault())->attempt->reason);
  if (finding.paths.size() > 1) writer.say("The same goes for {}.", text::count(finding.paths.size() - 1, "more file"));
  if (evidence.outcome == Outcome::reported) {
    writer.say("rpathfix has no rule for that, and cannot tell whether the file has been replaced since.");
  }
  writer.say("A new macOS often refuses files from older build tools, and a newer build is then the cure.");
  if (evidence.outcome == Outcome::misaligned_strings) {
    writer.say("Some versions of strip leave a file so. What is built on this Mac may need to be left unstripped.");
  }
}

}  // namespace

extern const Rule rule = {
    .name = "refused-file",
    .summary = "A newer macOS refuses the way in which the file is laid out",
    .explanation = R"(Each release of macOS checks files more strictly than the last, and refuses some
that older linkers and strip tools made. macOS 27 refuses a zero-fill section that
has a file offset, as in the wheels of scipy 1.15. In newer files it also refuses a
string table that is not aligned. It is a warning where only a later macOS would
refuse the file. When a pasted error gives a reason that rpathfix has no rule for,
it takes the loader at its word.

The cure is a build that was made with newer tools: update the package, or build
it on this Mac. `rpathfix fix` can clear a zero-fill offset, which nothing uses.

It is tempting to reinstall, or to look for the library elsewhere. The file was
found, and the same build would be refused again.)",
    .recipe_advice = "build it with a newer linker and strip",
    .accounts_for = accounts_for,
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::refused_file
