#include "base/path.h"

#include <algorithm>
#include <functional>
#include "base/parallel.h"
#include "diagnose/rule.h"
#include "dyld/checks/slice_choice.h"

namespace rpathfix::diagnose::rules::bad_signature {
namespace {

using State = macho::Verdict::State;

bool accounts_for(const Evidence& evidence) {
  return evidence.outcome == dyld::Outcome::bad_signature || evidence.outcome == dyld::Outcome::policy ||
         evidence.outcome == dyld::Outcome::quarantined;
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::optional<Cause> cause = claim_refusal(context, fault, accounts_for);
  if (cause && cause->evidence.outcome == dyld::Outcome::quarantined) cause->keys = {"quarantine"};
  if (!cause || cause->evidence.outcome != dyld::Outcome::policy) return cause;
  const Root& root = context.first_root(fault);
  cause->evidence.program = root.kind == Root::Kind::program ? root.path : root.host;
  // A hardened program also refuses relative paths, and then it is the path that is wrong.
  const bool names_a_place = path::is_absolute(fault.load_path) || fault.load_path.starts_with('@');
  return names_a_place && context.env().machine().file(cause->path) != nullptr ? cause : std::nullopt;
}

/// Intel code runs with a stale signature, unless its program asks for the check. Installers leave such files, so
/// only one that no record explains is worth a word.
std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  if (!context.env().settings().check_signatures) return causes;
  std::vector<std::pair<std::string, const scan::Reached*>> intel;
  for (const auto& [path, image] : context.survey().images) {
    if (image.slice != nullptr && image.slice->arch.starts_with("x86_64") && context.is_in_scope(path) &&
        !context.env().settings().signed_by_client.contains(path))
      intel.emplace_back(path, &image);
  }
  // The largest first, so that no thread is left alone with one at the end.
  std::vector<std::pair<std::string, const scan::Reached*>> by_size = intel;
  std::ranges::sort(by_size, std::greater(), [](const auto& one) { return one.second->slice->layout.size; });
  parallel_for(by_size.size(), context.env().machine().setup().jobs,
               [&](std::size_t i) { by_size[i].second->file->verdict(*by_size[i].second->slice); });
  for (const auto& [path, reached] : intel) {
    const scan::Reached& image = *reached;
    if (image.file->verdict(*image.slice).state != State::stale) continue;
    if (context.env().packaged() != nullptr || context.env().owner_with_matching_hash(path) == nullptr) {
      causes.push_back({.path = path,
                        .evidence = {.outcome = dyld::Outcome::bad_signature},
                        .affected = context.paths_of(image.roots)});
    }
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  const std::string& program = finding.evidence.program;
  const macho::Slice* slice = program.empty() ? nullptr : env.machine().slice(program, finding.faults.front().arch);
  if (slice != nullptr && !env.machine().file(program)->signature(*slice).has_identity)
    finding.mac.hardened_ad_hoc = program;
  finding.packages.at_fault.may_differ_from_package = finding.evidence.outcome == dyld::Outcome::bad_signature;
}

void describe_quarantine(FindingWriter& writer) {
  writer.blame(writer.file() + " is in quarantine");
  writer.say_owner();
  writer.say(
      "It came from a download, and Apple has not notarised it. macOS then says \"cannot be opened\", "
      "\"disallowed by system policy\" or \"Killed: 9\".");
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  const ActivatedEnv& env = writer.env();
  if (finding.evidence.outcome == dyld::Outcome::quarantined) {
    describe_quarantine(writer);
    return;
  }
  if (finding.evidence.outcome == dyld::Outcome::policy) {
    writer.blame(fmt::format("the program does not trust the signature of {}", writer.file()));
    writer.say_owner();
    writer.say("A hardened program loads only libraries that Apple or its own developer signed.");
    if (!finding.mac.hardened_ad_hoc.empty())
      writer.say("This one is signed ad hoc and so has no developer: it refuses even its own.");
    if (!env.loose() || finding.mac.hardened_ad_hoc.empty())
      writer.advise("load it from a program that is not hardened, such as the environment's own python");
    return;
  }
  const dyld::ImageFile& file = *env.machine().file(finding.path());
  const macho::Slice* slice = dyld::choose_slice(file.image(), finding.faults.empty() ? "x86_64" : writer.fault().arch);
  const macho::Verdict& verdict = file.verdict(slice != nullptr ? *slice : file.image().slices.front());
  if (verdict.state == State::unsigned_code) {
    writer.blame(writer.file() + " is not signed");
    writer.say("Apple silicon runs no code without a signature.");
  } else {
    writer.blame(writer.file() + " no longer matches its code signature");
    writer.say("The file was changed after it was signed: {}. Often macOS then says only \"Killed: 9\".",
               verdict.detail);
  }
  if (env.packaged() != nullptr) return;
  if (const env::Package* installer = env.owner_with_matching_hash(finding.path())) {
    writer.say("It is as {} installed it, so it is safe to sign again.", title_of(*installer));
  } else if (writer.packages().owner != nullptr) {
    writer.say("It belongs to {}, whose record does not vouch for this content, so it may be damaged.",
               title_of(*writer.packages().owner));
  }
}

}  // namespace

extern const Rule rule = {
    .name = "bad-signature",
    .summary = "The file has changed since it was signed, is unsigned, or is a download in quarantine",
    .explanation = R"(On Apple silicon all code carries a signature with a hash of each of its pages. Any
change to the file voids it. An editing tool can do that, and so can an installer
that writes in the environment's path while running on Linux. The kernel then
refuses the file or kills the process, often with no more than "Killed: 9". Intel
code usually still runs, so there it is a warning. A hardened program that refuses
another developer's library is reported here too. So is a quarantined download that
has no developer's signature.

The cure is to sign the file again, ad hoc (with no certificate). `rpathfix fix`
does so if the file still matches its package's record. If it differs, the change
may be damage, and signing takes --unsafe. So does replacing a developer's
signature.

It is tempting to strip the signature, or to turn off system protection. Unsigned
arm64 code does not run at all, and neither step makes a damaged file whole.)",
    .recipe_advice = "sign it after the last change to it, with `rpathfix edit --sign`",
    .accounts_for = accounts_for,
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::bad_signature
