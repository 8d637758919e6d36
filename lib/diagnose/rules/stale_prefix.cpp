#include <algorithm>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/headline.h"
#include "diagnose/rule.h"
#include "scan/relocation.h"

namespace rpathfix::diagnose::rules::stale_prefix {
namespace {

using Form = scan::PrefixHolder::Form;

/// Each package has a placeholder of its own, and one command fills them all in.
Cause cause_of(const std::string& holder, const std::string& old, const std::string& unpacker) {
  const bool is_placeholder = scan::is_placeholder(path::leaf(old));
  Cause cause{holder, {is_placeholder && unpacker.empty() ? old : "moved"}, {.unpacker = unpacker}};
  (is_placeholder || !unpacker.empty() ? cause.evidence.placeholder : cause.evidence.former_prefix) = old;
  return cause;
}

Cause cause_of(const RuleContext& context, const std::string& holder, const std::string& old) {
  const scan::Packing& packing = context.env().packing();
  // One that lists no work cannot be told from one that has done it, but for a placeholder that is left.
  const bool is_packed = !packing.unfilled.empty() || scan::is_placeholder(path::leaf(old));
  return cause_of(holder, old, is_packed && !context.survey().scope.files_alone ? packing.unpacker : "");
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const ActivatedEnv& env = context.env();
  if (fault.requester.empty() || env.loose() || env.is_shipment()) return std::nullopt;
  if (const std::string old = scan::stale_prefix_in(env, fault.requester, fault.load_path); !old.empty()) {
    return cause_of(context, fault.requester, old);
  }
  for (const dyld::Attempt& attempt : fault.attempts) {
    if (attempt.origin != dyld::Origin::rpath) continue;
    const std::string old = scan::stale_prefix_in(env, attempt.owner, attempt.detail);
    // Many sound files carry a dead rpath. It is the cause only if it would have led to the library.
    if (!old.empty() && env.disk().resolve(scan::relocated(env, attempt.owner, attempt.path))) {
      return cause_of(context, attempt.owner, old);
    }
  }
  return std::nullopt;
}

/// A script that starts another python or R, or none.
bool is_command(const ActivatedEnv& env, const scan::PrefixHolder& holder) {
  const std::string_view relative = path::below(holder.path, env.prefix()).value_or("");
  return (holder.form == Form::text || holder.form == Form::link) && scan::need_for(relative) == scan::Need::program;
}

/// Every binary may be relative, and load, while no command in bin/ starts.
std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  if (context.is_of_files() || !env.may_be_repaired() || env.packaged() != nullptr) return causes;
  const bool is_packed = !env.packing().unfilled.empty();
  const scan::NamedFiles* named = context.survey().named;
  for (const scan::PrefixHolder& holder : is_packed ? env.packing().unfilled : env.prefix_holders()) {
    Cause& cause = causes.emplace_back(cause_of(context, holder.path, holder.old_prefix));
    const bool is_wanted = named == nullptr || named->is_own(holder.path) ||
                           (holder.path.ends_with("/R/bin/R") && named->is_required(holder.path));
    if (is_packed || (is_command(env, holder) && is_wanted)) cause.severity = Severity::error;
    cause.affected = {holder.path};
  }
  return causes;
}

/// The code of the error that keeps `fix` from writing the new prefix into it, or "".
std::string obstacle_to_move(const ActivatedEnv& env, const std::string& file) try {
  const std::optional<scan::PrefixHolder> holder = scan::prefix_holder_at(env, file);
  if (holder && (holder->form == Form::text || holder->form == Form::c_strings)) scan::moved_content(env, *holder);
  return {};
} catch (const Error& error) {
  rethrow_if_read_failed(error);
  return error.code();
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  FilesAtFault& at_fault = finding.packages.at_fault;
  const Evidence& evidence = finding.evidence;
  at_fault.may_differ_from_package =
      !evidence.placeholder.empty() && !finding.faults.empty() && evidence.unpacker.empty();
  for (const std::string& file : evidence.former_prefix.empty() ? std::vector<std::string>() : finding.paths) {
    const std::string obstacle = obstacle_to_move(env, file);
    at_fault.prefix_is_unfit |= obstacle == errc::bad_option;
    const env::Package* owner = obstacle == errc::no_room ? env.owner(file) : nullptr;
    if (owner != nullptr && std::ranges::count(at_fault.unmovable, owner) == 0) at_fault.unmovable.push_back(owner);
  }
}

constexpr std::string_view was_never_replaced = "a placeholder from the build was never replaced";

void describe_placeholder(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  if (!finding.evidence.unpacker.empty()) {
    writer.headline("this environment can't be used until conda-unpack has run");
    writer.say("It was packed with conda-pack, and {} still holds {} in place of the environment's path.",
               writer.with_owner(finding.path()), finding.evidence.placeholder);
    return;
  }
  writer.blame(was_never_replaced);
  writer.say("{} still looks in {}, which the installer should have replaced with the environment's path.",
             writer.with_owner(finding.path()), finding.evidence.placeholder);
  if (finding.paths.size() > 1)
    writer.say("So {}.", finding.paths.size() == 2 ? "does one more file"
                                                   : fmt::format("do {} more files", finding.paths.size() - 1));
}

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const Finding& finding = writer.finding();
  if (!finding.evidence.placeholder.empty()) return describe_placeholder(writer);
  const std::string& old = finding.evidence.former_prefix;
  const bool is_copy = env::is_environment(env.disk(), old);
  const std::string cause = fmt::format("the environment was {} from {}", is_copy ? "copied" : "moved", old);
  if (!finding.faults.empty() && !is_copy) {
    writer.blame(cause);
  } else if (finding.severity == Severity::error) {
    writer.headline(fmt::format("{} {} because {}", subject_of_headline(env, finding.affected),
                                is_copy ? "would use another environment" : "can't start", cause));
  } else {
    writer.headline(cause + ", and some files still point there");
  }
  writer.say(
      "The old path is written in {}{}.", writer.with_owner(finding.path()),
      finding.paths.size() == 1 ? "" : fmt::format(" and {}", text::count(finding.paths.size() - 1, "other file")));
  if (writer.packages().at_fault.prefix_is_unfit)
    writer.advise("move it to a path with no space or punctuation, which its scripts can hold, and run `rpathfix fix`");
  if (is_copy) writer.say("So this copy runs the original's python and libraries, and its pip installs there.");
  if (!is_copy && env.disk().resolve(env.prefix() + "/bin/conda"))
    writer.say(
        "Your shell's start-up file names the old place too. After the repair, run `conda init` from the new one.");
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
  writer.leave_to_that_mac("run `rpathfix fix` on that Mac, which writes the new path in");
  writer.advise("make the environment anew where it now is, or move it back");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "stale-prefix",
    .summary = "A path leads to where the environment used to be, or to a conda placeholder",
    .explanation = R"(conda writes the environment's own path into some files as it installs them. If the
folder is then moved, renamed or copied, those files still point to the old place.
Commands cannot start, or in a copy they run the original's python, so that pip
installs there. A package that was unpacked by hand still holds the placeholder
that stood for the path.

The cure is to write the new path wherever the old one stands. `rpathfix fix` does
that in scripts, configuration files, links and binaries. An environment from
conda-pack brings its own tool for it, bin/conda-unpack.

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
