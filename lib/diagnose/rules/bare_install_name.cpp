#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "scan/providers/providers.h"
#include "scan/relocation.h"

namespace rpathfix::diagnose::rules::bare_install_name {
namespace {

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  if (!scan::is_bare(fault.load_path)) return std::nullopt;
  const std::vector<std::string> libraries = scan::nearby_libraries(context.env(), fault);
  Evidence evidence = {.candidate = libraries.empty() ? "" : libraries.front()};
  if (!fault.requester.empty()) return Cause{fault.requester, {fault.load_path}, std::move(evidence)};
  // To dlopen, a bare name is usual. It is at fault only if the library is there and the search misses it.
  return libraries.empty() ? std::nullopt : std::optional(Cause{fault.load_path, {}, std::move(evidence)});
}

/// It loads, but by luck, and from outside an environment that has its own copy.
std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  for (const Fault& hit : context.survey().fallback_hits) {
    const std::vector<std::string> libraries = scan::same_name_libraries(context.env(), hit);
    if (libraries.empty() || !context.is_in_scope(hit.requester)) continue;
    causes.push_back({.path = hit.requester,
                      .keys = {hit.load_path},
                      .evidence = {.library = hit.load_path, .candidate = libraries.front()},
                      .affected = context.paths_of(hit.roots)});
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  if (finding.evidence.candidate.empty()) add_supplier(env, finding);
}

constexpr const char* has_no_folder = " is asked for without saying where it is";

void say_where_macos_looks(Writer& writer, const std::string& requester, const std::string& load_path) {
  writer.say("{} names it only as {}, so macOS looks from the working folder and in a few system folders.", requester,
             load_path);
}

void describe_fallback_hit(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  writer.headline(fmt::format("{} gets {} from outside the environment", text::listed(everyday_names(finding.affected)),
                              path::leaf(finding.evidence.candidate)));
  writer.say("{} names it with no folder, so macOS takes a copy from a system folder in place of {}.",
             writer.with_owner(finding.path()), writer.with_owner(finding.evidence.candidate));
}

void describe(FindingWriter& writer) {
  if (writer.finding().faults.empty()) {
    describe_fallback_hit(writer);
    return;
  }
  const Fault& fault = writer.fault();
  writer.blame(writer.library() + has_no_folder);
  say_where_macos_looks(writer, fault.requester.empty() ? "The program" : writer.with_owner(fault.requester),
                        fault.load_path);
  const std::string& library = writer.evidence().candidate;
  if (library.empty()) {
    if (!writer.env().loose()) writer.say("The environment has no library of that name either.");
    const std::vector<std::string> near = scan::near_names(writer.env(), fault);
    if (!near.empty()) writer.say("The nearest is {}.", writer.with_owner(near.front()));
    writer.say_supplier();
    return;
  }
  writer.say("The library is installed, as {}.", writer.with_owner(library));
  if (fault.requester.empty()) {
    writer.advise("have the code open " + library);
  } else {
    writer.say("Whoever builds the library should link it with -install_name @rpath/{}.", writer.library());
  }
}

bool read(TextWriter& writer) {
  if (!writer.is_absent() || writer.error().library.empty() || writer.asker().empty() ||
      !scan::is_bare(writer.library()))
    return false;
  writer.evidence().requester = writer.asker();
  writer.blame(writer.leaf() + has_no_folder);
  say_where_macos_looks(writer, writer.short_name(writer.asker()), writer.library());
  writer.advise("find the library, and put its full path in the file, with `rpathfix edit -change NAME PATH FILE`");
  if (writer.is_in_conda()) writer.suspect_absence();
  writer.suspect_build();
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "bare-install-name",
    .summary = "A file asks for its library by name alone, with no folder",
    .explanation = R"(A library records the name under which others will ask for it, its install name.
If that is just libfoo.dylib, or a relative path, every file linked against it asks
in the same way. macOS then looks from the working folder and in a few system
folders, so the file loads only by luck.

The cure is to rewrite the name in the file that asks, which `rpathfix fix` does.
Whoever builds the library should pass -install_name @rpath/libfoo.dylib, so that
files linked later ask correctly.

It is tempting to copy the library into /usr/local/lib. Every environment then gets
that one copy, whichever version it needs, and newer files no longer look there.)",
    .recipe_advice = "give the library an install name that starts with @rpath, and link again",
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::bare_install_name
