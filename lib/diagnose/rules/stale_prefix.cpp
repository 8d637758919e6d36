#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "env/formats/reading.h"
#include "env/places/former_prefixes.h"
#include "scan/relocation.h"

namespace rpathfix::diagnose::rules::stale_prefix {
namespace {

Cause cause_of(const std::string& holder, const std::string& old) {
  return {holder,
          {old},
          scan::is_placeholder(path::leaf(old)) ? Evidence{.placeholder = old} : Evidence{.former_prefix = old}};
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const ActivatedEnv& env = context.env();
  if (fault.requester.empty() || env.loose()) return std::nullopt;
  if (const std::string old = scan::stale_prefix_in(env, fault.requester, fault.load_path); !old.empty()) {
    return cause_of(fault.requester, old);
  }
  for (const dyld::Attempt& attempt : fault.attempts) {
    if (attempt.origin != dyld::Origin::rpath) continue;
    const std::string old = scan::stale_prefix_in(env, attempt.owner, attempt.detail);
    // Many sound files carry a dead rpath. It is the cause only if it would have led to the library.
    if (!old.empty() && env.disk().resolve(scan::relocated(env, attempt.owner, attempt.path))) {
      return cause_of(attempt.owner, old);
    }
  }
  return std::nullopt;
}

/// Every binary may be relative, and load, while no command in bin/ starts.
std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  if (!context.survey().scope.whole() || !env.may_be_repaired()) return causes;
  for (auto& [former, scripts] : env::scripts_without_python(env.disk(), env.prefix())) {
    if (!env::is_one_of(former, env.environment().former_prefixes())) continue;
    Cause& cause = causes.emplace_back(cause_of(env.prefix(), former));
    cause.affected = std::move(scripts);
  }
  return causes;
}

void investigate(const ActivatedEnv& /*env*/, Finding& finding) {
  finding.packages.at_fault.may_differ_from_package = !finding.evidence.placeholder.empty() && !finding.faults.empty();
}

constexpr std::string_view was_never_replaced = "a placeholder from the build was never replaced";

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  if (finding.faults.empty()) {
    const std::string& old =
        finding.evidence.placeholder.empty() ? finding.evidence.former_prefix : finding.evidence.placeholder;
    writer.headline(fmt::format("{} can't start because the environment was moved from {}",
                                text::listed(everyday_names(finding.affected)), old));
    writer.say("The first line of each script names the python in {}. `python -m` and imports still work.", old);
    return;
  }
  const std::size_t binaries = finding.paths.size() - std::ranges::count(finding.paths, writer.env().prefix());
  const std::string holders =
      binaries == 1 ? writer.with_owner(finding.path()) + " still looks"
                    : fmt::format("{} and {} more still look", writer.short_name(finding.path()), binaries - 1);
  if (!finding.evidence.placeholder.empty()) {
    writer.blame(was_never_replaced);
    writer.say("{} for libraries in {}, which the installer should have replaced with the environment's path.", holders,
               finding.evidence.placeholder);
    return;
  }
  writer.blame("the environment was moved from " + finding.evidence.former_prefix);
  writer.say("{} for libraries in {}.", holders, finding.evidence.former_prefix);
  writer.say("Scripts and configuration files hold the old path too, and rpathfix repairs only binaries.");
}

bool read_placeholder(TextWriter& writer) {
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
    writer.blame(was_never_replaced);
    writer.say("{} looks in {}, which the installer should have replaced with the environment's path.",
               writer.short_name(writer.asker()), placeholder);
    writer.leave_to_that_mac("run `rpathfix fix` on that Mac, which makes the path relative");
    writer.advise("update its package, or reinstall it with --force-reinstall");
    return true;
  }
  return false;
}

bool read(TextWriter& writer) {
  if (!writer.is_absent()) return false;
  if (read_placeholder(writer)) return true;
  const std::string former = prefix_by_shape(writer.library());
  if (!writer.is_in_conda() || former == writer.prefix() || path::leaf(former) != path::leaf(writer.prefix()) ||
      is_shortened(former + "/") || is_shortened(writer.prefix() + "/"))
    return false;
  writer.not_found("the environment was moved from " + former);
  writer.leave_to_that_mac("run `rpathfix fix` on that Mac, which mends the binaries");
  writer.advise("make the environment anew where it now is, or move it back");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "stale-prefix",
    .summary = "A path leads to where the environment used to be, or to a conda placeholder",
    .explanation = R"(conda writes the environment's own path into some files as it installs them. If the
folder is then moved, renamed or copied to another machine, those files look for
libraries in the old place. A package that was unpacked by hand still holds the
placeholder that stood for the path.

The whole repair is to make the environment anew, or to move it back. To get going,
`rpathfix fix` makes the paths in the binaries relative, so they survive any later
move. Scripts and configuration files keep the old path. When only the scripts fail,
this is a warning.

It is tempting to replace the path with sed. In a binary that shifts every byte
after it and voids the signature. Creating the placeholder's folder only hides it.)",
    .recipe_advice = "let the builder record the placeholder, or use a path that starts with @loader_path",
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::stale_prefix
