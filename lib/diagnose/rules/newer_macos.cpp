#include "diagnose/rule.h"
#include "dyld/checks/platform.h"

namespace rpathfix::diagnose::rules::newer_macos {
namespace {

Version minimum_macos(const macho::Slice& slice) {
  const macho::Platform platform = dyld::platform_of(slice);
  return platform.id == dyld::platform_macos ? platform.minos.as_macos() : Version();
}

bool accounts_for(const Evidence& evidence) { return evidence.is_for_later_macos(); }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::optional<Cause> cause = claim_refusal(context, fault, accounts_for);
  if (cause) cause->keys = {context.package_key(cause->path)};
  return cause;
}

/// A package has to run on the oldest macOS that it declares.
Version oldest_macos(const ActivatedEnv& env) {
  const Version target = env.settings().macos;
  return env.packaged() == nullptr ? target : env.packaged()->oldest_macos.value_or(target);
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  for (const auto& [path, image] : context.survey().images) {
    if (image.slice == nullptr || minimum_macos(*image.slice) <= oldest_macos(context.env())) continue;
    if (!context.is_in_scope(path)) continue;
    causes.push_back({.path = path,
                      .keys = {context.package_key(path)},
                      .evidence = {.built_for = minimum_macos(*image.slice)},
                      .affected = context.paths_of(image.roots)});
  }
  return causes;
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  const std::optional<Version>& built_for = finding.evidence.built_for;
  const std::string ours = oldest_macos(writer.env()).str();
  writer.blame(
      fmt::format("{} was built for {}", writer.file(), built_for ? "macOS " + built_for->str() : "a later macOS"));
  writer.say_owner();
  if (writer.env().packaged() != nullptr && writer.env().packaged()->oldest_macos) {
    writer.say("The {} says that it runs on macOS {}.", writer.env().is_shipment() ? "app" : "package", ours);
  }
  if (finding.faults.empty()) {
    writer.say("On macOS {} it may ask for something that the system does not have yet.", ours);
  } else {
    writer.say("The loader does not understand it: {}.", writer.fault().refusal()->reason);
  }
  writer.advise(std::string(for_older_macos));
}

}  // namespace

extern const Rule rule = {
    .name = "newer-macos",
    .summary = "The file was built for a later macOS than the target",
    .explanation = R"(A file records the oldest macOS that it was built to run on. On an older one it
often loads all the same, until it needs a system function that came later. The
files cannot tell which, so this is a warning. It is an error when the file has a
load command that this macOS does not know. A wheel's name can promise an older
macOS than the libraries inside it do.

The cure is an older build, a build from source on this Mac, or a newer macOS.

It is tempting to lower the recorded version, or to replace a system library. The
first changes nothing that the file needs, and the second can break the whole Mac.)",
    .beyond_repair = "no edit makes a file fit an older macOS",
    .recipe_advice = "build it with an older MACOSX_DEPLOYMENT_TARGET, or declare the later macOS",
    .accounts_for = accounts_for,
    .claim = claim,
    .notice = notice,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::newer_macos
