#include <algorithm>

#include "base/path.h"
#include "diagnose/rule.h"

namespace rpathfix::diagnose::rules::damaged_record {
namespace {

std::optional<env::Dist> dist_of(std::string_view record) {
  const std::string_view name = path::leaf(record);
  return env::Dist::parse(name.substr(0, name.rfind('.')));
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  if (context.is_of_files() || context.env().packaged() != nullptr) return causes;
  const scan::NamedFiles* named = context.survey().named;
  for (const env::UnreadableRecord& record : context.env().environment().packages().unreadable()) {
    const std::string name = dist_of(record.path).value_or(env::Dist()).name;
    // Another file that was saved there hides no package, and may be another's business than that of a named import.
    const bool hides_package = !name.empty() && context.env().environment().packages().find(name) == nullptr;
    causes.push_back(
        {.path = record.path,
         .evidence = {.reason = record.reason, .absent_package = hides_package ? name : "", .stops_client = true},
         .severity = hides_package && named == nullptr ? Severity::error : Severity::warning});
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  if (fs::is_denial(env.disk().open(finding.path()).error)) {
    finding.mac.closed = {finding.path(), env.disk().stat(finding.path()).value.is_own};
    return;
  }
  const std::optional<env::Dist> dist = dist_of(finding.path());
  if (!dist || finding.evidence.absent_package.empty()) return;
  env::Package package{dist->name, dist->version, dist->build};
  // Only the cache or the history tells its channel.
  for (const env::Event& event : env.environment().history().events_of(dist->name)) {
    if (package.channel.empty() && event.change->new_package().dist() == package.dist())
      package = event.change->new_package();
  }
  for (const env::Package& cached : env.cache().named(dist->name)) {
    if (package.channel.empty() && cached.dist() == package.dist()) package = cached;
  }
  finding.packages.absence.unrecorded = package;
  finding.packages.absence.damaged_record = finding.path();
}

void describe(FindingWriter& writer) {
  const std::string& name = writer.evidence().absent_package;
  const std::string record = writer.short_name(writer.finding().path());
  writer.headline(name.empty() ? record + " is no package's record" : "the record of " + name + " can't be read");
  writer.say("{} is of no use, since {}. conda stops at such a file.", record, writer.evidence().reason);
  if (name.empty()) return writer.advise("move it out of conda-meta");
  writer.say("Without it, nothing tells whether {} has all its files.", name);
}

}  // namespace

extern const Rule rule = {
    .name = "damaged-record",
    .summary = "A package's record in conda-meta cannot be read",
    .explanation = R"(Each conda package has a record in conda-meta that lists its files. A full disk or a
crash can leave one empty or cut short. conda then refuses to work in the
environment, and nothing can tell whether the package is whole.

The cure is to set the record aside, and to install the same build again.

It is tempting only to delete the record. The package's files then belong to nobody,
and the next install may write another version over some of them.)",
    .beyond_repair = "only a client can write a record",
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::damaged_record
