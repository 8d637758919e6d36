#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/headline.h"
#include "diagnose/rule.h"
#include "env/formats/reading.h"
#include "package/local_packages.h"
#include "scan/hosts/python.h"
#include "scan/records/absent_packages.h"

namespace rpathfix::diagnose::rules::missing_package {
namespace {

using Sign = scan::AbsentPackage::Sign;

/// Its record, as it would be named.
std::string path_of(const ActivatedEnv& env, const env::Package& package) {
  const std::string name = package.build.empty() ? package.name : package.dist();
  return fmt::format("{}/conda-meta/{}.json", env.prefix(), text::replace_all(name, "/", "_"));
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  if (context.is_of_files()) return causes;
  const scan::NamedFiles* named = context.survey().named;
  for (scan::AbsentPackage absent : context.env().absent_packages()) {
    const std::string& name = absent.package.name;
    const bool is_named = env::is_one_of(name, context.survey().scope.names);
    if (named != nullptr) {
      std::erase_if(absent.broken,
                    [&](const std::string& file) { return !named->is_own(file) && !named->is_required(file); });
      const bool runs_it = name == "python" && absent.sign == Sign::interpreter && named->is_for_python();
      if (absent.broken.empty() && !is_named && !runs_it) continue;
    }
    causes.push_back({.path = path_of(context.env(), absent.package),
                      .evidence = {.absent_package = name, .stops_client = name == "python"},
                      .severity = absent.sign == Sign::required && !is_named ? Severity::none : Severity::error,
                      .affected = std::move(absent.broken)});
  }
  return causes;
}

const scan::AbsentPackage& absent_of(const ActivatedEnv& env, const Finding& finding) {
  return *std::ranges::find(env.absent_packages(), finding.evidence.absent_package,
                            [](const scan::AbsentPackage& one) { return one.package.name; });
}

/// Only the version whose folder holds the packages can import them. A build in the cache can be simulated.
env::Package python_for_packages(const ActivatedEnv& env) {
  const std::string version = text::replace_all(env.environment().python_version(), "t", "");
  const std::string subdir = env.environment().packages().subdir();
  std::optional<env::Package> newest;
  for (env::Package& cached : env.cache().named("python")) {
    const bool fits = env::series_of(cached.version) == version && cached.subdir == subdir &&
                      cached.build.ends_with('t') == env.environment().python_version().ends_with('t');
    if (fits && (!newest || package::is_newer(cached, *newest))) newest = std::move(cached);
  }
  return newest.value_or(env::Package{.name = "python", .version = version});
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  const env::Package& absent = absent_of(env, finding).package;
  CauseInHistory& cause = finding.packages.cause;
  for (env::Requirement& requirement : env::all_requirements(env.environment(), {})) {
    if (requirement.spec.name == absent.name && !requirement.is_constraint)
      cause.violations.push_back(std::move(requirement));
  }
  const std::vector<env::Event> events = env.environment().history().events_of(absent.name);
  if (!events.empty() && events.front().change->removed()) {
    cause.events = cause.reversible = {events.front()};
    cause.revision = events.front().revision;
  }
  if (!absent.version.empty()) {
    finding.packages.absence.unrecorded = absent;
  } else if (absent.name == "python" && !env.environment().python_version().empty()) {
    finding.packages.absence.unrecorded = python_for_packages(env);
  }
}

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const scan::AbsentPackage& absent = absent_of(env, writer.finding());
  const std::string& name = absent.package.name;
  if (writer.finding().severity == Severity::none) {
    std::vector<std::string> requiring;
    for (const env::Package* package : env.environment().packages().all()) {
      if (env::is_conda_package(package) && std::ranges::count(package->depends, name) > 0)
        requiring.push_back(package->name);
    }
    return writer.headline(fmt::format("{} is not installed, though {} {} it. Nothing is known to fail for that.", name,
                                       text::listed(requiring), requiring.size() == 1 ? "requires" : "require"));
  }
  const bool was_interrupted = !absent.package.version.empty();
  if (absent.sign == Sign::half_linked || writer.finding().affected.empty()) {
    writer.headline(fmt::format("{} is {} installed", name, absent.sign == Sign::half_linked ? "only half" : "not"));
  } else {
    writer.headline(fmt::format("{} can't be imported because {} is not installed",
                                subject_of_headline(env, writer.finding().affected), name));
  }
  if (absent.sign == Sign::half_linked) {
    writer.say("Some files of {} are in place, but the rest are not, and it has no record.", title_of(absent.package));
  } else if (was_interrupted) {
    writer.say("The history says that {} was installed and never removed, but it has no record.",
               title_of(absent.package));
  }
  if (was_interrupted) writer.say("An install or an update that is interrupted leaves a package so.");
  writer.say_transaction();
}

}  // namespace

extern const Rule rule = {
    .name = "missing-package",
    .summary = "A conda package that an import or a command needs is not installed",
    .explanation = R"(`remove --force` takes a package away and leaves those that require it. A client
that is killed leaves a package with no record, and perhaps with some of its files.
It is an error when that package is python or R, when you asked for it, when it is
half installed, or when another package is sure to import it. Any other requirement
that is not installed gets a note, since people remove some to save room.

The cure is to install the package again, in the build that was there.

It is tempting to install the newest version. Another python would not see the
packages that are installed, and another library may not fit them.)",
    .beyond_repair = "only a client can install a package",
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::missing_package
