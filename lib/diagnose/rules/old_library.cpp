#include "diagnose/channel_evidence.h"
#include "diagnose/rule.h"
#include "diagnose/text/text_writer.h"
#include "diagnose/transaction_evidence.h"

namespace rpathfix::diagnose::rules::old_library {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.outcome == dyld::Outcome::old_library; }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  return claim_refusal(context, fault, accounts_for);
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  packages.mismatch.provider = packages.owner;
  add_transaction(env, finding);
  add_channels(finding);
  packages.at_fault.faulty_builds = {{finding.path()}, "update the library", true};
}

void describe(FindingWriter& writer) {
  const std::string library = writer.finding().path();
  writer.blame(writer.file() + " is too old");
  writer.say("{} was built against a later version than {}.", writer.with_owner(writer.fault().requester),
             writer.with_owner(library));
  writer.say("In the loader's words: {}.", writer.fault().refusal()->reason);
  writer.say_transaction();
}

bool read(TextWriter& writer) {
  if (!accounts_for(writer.evidence())) return false;
  writer.packages().at_fault.outdated_in_text = {writer.file_at_fault()};
  writer.packages().at_fault.faulty_builds = {{writer.file_at_fault()}, "", true};
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "old-library",
    .summary = "The library is older than the file that needs it allows",
    .explanation = R"(Each library states a compatibility version, and a file records the one that it was
built against. macOS 11 refuses a library whose number is lower, if that library
was made for macOS 10.13 or older. Later releases do not compare the numbers, and
fail only if a symbol is missing.

The cure is to update the library, or to take both packages from one channel.

It is tempting to patch the number. The library is still the old one, and lacks
whatever the newer number stood for.)",
    .recipe_advice = "require the version of the library that it was built against",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::old_library
