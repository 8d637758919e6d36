#include "diagnose/rule.h"

namespace rpathfix::diagnose::rules::cannot_run {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.is_bad_cpu_type; }

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  const std::string& only_arch = env.settings().only_arch;
  std::vector<Cause> causes;
  // A builder's files are for other Macs, and so are those that someone simulates as a given architecture.
  if (only_arch.empty() || !env.settings().arch.empty() || context.survey().scope.files_alone) return causes;
  const auto runs = [&](const std::string& program) {
    return env.machine().slice(program, "") == nullptr || env.machine().slice(program, only_arch) != nullptr;
  };
  // Beside a python that runs, another program may be a spare one for the other kind of Mac.
  const bool has_running_python = !env.host().empty() && runs(env.host());
  for (const Root& root : context.survey().roots) {
    if (root.kind != Root::Kind::program || runs(root.path) || (has_running_python && !root.named)) continue;
    Cause cause{.path = root.path, .keys = {env.prefix()}, .severity = Severity::error, .affected = {root.path}};
    if (root.optional) cause.severity = Severity::warning;
    causes.insert(root.path == env.host() ? causes.begin() : causes.end(), std::move(cause));
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  finding.packages.mismatch.wanted_subdir = subdir_for(env.settings().only_arch);
  finding.packages.mismatch.process_is_foreign = finding.path() == env.host();
  finding.mac.needs_rosetta = env.settings().only_arch != "x86_64";
}

void describe(FindingWriter& writer) {
  const bool is_intel_mac = writer.env().settings().only_arch == "x86_64";
  writer.blame(fmt::format("{} is for {}, which this Mac cannot run", writer.file(),
                           arch_title(is_intel_mac ? "arm64" : "x86_64")));
  writer.say_owner();
  writer.say("{} The shell then says \"Bad CPU type in executable\".",
             is_intel_mac ? "This is an Intel Mac."
                          : "Apple silicon runs Intel programs through Rosetta, which is not installed.");
}

}  // namespace

extern const Rule rule = {
    .name = "cannot-run",
    .summary = "The environment is for an architecture that this Mac cannot run",
    .explanation = R"(An Intel Mac runs nothing that is for Apple silicon, and Apple silicon runs Intel
programs only once Rosetta is installed. An environment that was copied from the
other kind of Mac can be whole, and still not start. Files do not show which Mac
they are on, so with --sysroot this is found only from a pasted "Bad CPU type in
executable".

The cure is to install Rosetta, or to make the environment anew for this Mac.

It is tempting to reinstall python alone. Every other package would then be for the
wrong architecture.)",
    .beyond_repair = "no edit changes an architecture",
    .accounts_for = accounts_for,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::cannot_run
