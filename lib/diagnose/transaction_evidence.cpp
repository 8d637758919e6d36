// Which transaction broke it? The best evidence is an unmet requirement between the packages of the fault: the change
// that left its range is to blame. With none, it is the last large change of the library's package, or the last change
// of the package that asks, whichever came later. A change is offered for undoing only if the old build may have
// worked.
#include "diagnose/transaction_evidence.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/path.h"
#include "base/text.h"
#include "package/library_table.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose {
namespace {

using env::Event;
using env::Package;
using env::series_of;

/// The first wins a tie.
std::optional<Event> later_of(const std::optional<Event>& a, const std::optional<Event>& b) {
  return !a || (b && b->revision > a->revision) ? b : a;
}

class TransactionFinder {
 public:
  TransactionFinder(const ActivatedEnv& env, Finding& finding, std::string_view lost_file)
      : finding_(finding), packages_(finding.packages), home_(*packages_.conda_home), lost_file_(lost_file) {
    if (is_conda_package(packages_.mismatch.provider)) sources_.insert(packages_.mismatch.provider->name);
    if (packages_.absence.supplier) sources_.insert(packages_.absence.supplier->package.name);
    std::vector<std::string> files = finding.paths;
    append(files, finding.requesters());
    for (const std::string& file : files) {
      const Package* owner = &env.home_of(file) == &home_ ? env.owner(file) : nullptr;
      if (is_conda_package(owner) && std::ranges::count(owners_, owner) == 0) owners_.push_back(owner);
    }
  }

  void run() {
    find_violations();
    for (const env::Requirement& violated : packages_.cause.violations) add_cause(cause_of(violated));
    if (packages_.cause.events.empty()) add_cause(cause_without_violation());
    find_reversible();
  }

 private:
  bool is_owner(const std::string& name) const { return std::ranges::count(owners_, name, &Package::name) > 0; }

  bool is_asking(const std::string& name) const {
    return packages_.requester_owner != nullptr && packages_.requester_owner->name == name;
  }

  /// An environment that works can still look inconsistent, since a channel may patch a range after a package is
  /// built. So only a requirement on something that the fault involves is evidence.
  void find_violations() {
    std::vector<const Package*> asking = owners_;
    if (!lost_file_.empty() && !owners_.empty()) {
      for (const Package* package : home_.packages().with_dependencies(*owners_.front())) {
        if (std::ranges::count(asking, package) == 0) asking.push_back(package);
      }
    }
    const bool library_is_absent = finding_.evidence.symbol.empty() && !finding_.evidence.outcome;
    bool explains_absence = sources_.empty();
    std::vector<env::Requirement> absent;
    for (const Package* package : asking) {
      for (env::Requirement& requirement : env::requirements_of(*package)) {
        const std::string name = requirement.spec.name;
        if (!env::is_violated(home_, requirement) || scan::has_quirk(name, scan::Quirk::added_to_depends)) continue;
        if (env::installed_package(home_, name) == nullptr) {
          explains_absence = explains_absence || sources_.contains(name) || sources_.contains(package->name);
          absent.push_back(std::move(requirement));
        } else if (sources_.empty() || sources_.contains(name) || is_owner(name)) {
          packages_.cause.violations.push_back(std::move(requirement));
        }
      }
    }
    // With nothing else to blame, what is required and absent is likelier than whatever the table names.
    explains_absence = explains_absence || (packages_.mismatch.provider == nullptr &&
                                            packages_.cause.violations.empty() && !cause_without_violation());
    // What went missing together comes back together.
    if (library_is_absent && explains_absence) append(packages_.cause.violations, std::move(absent));
  }

  /// The last first. None if the history does not end in what is installed, as after a client that failed midway.
  std::vector<Event> events_of(const std::string& name) const {
    std::vector<Event> events = home_.history().events_of(name);
    const Package* installed = env::installed_package(home_, name);
    if (!events.empty() && events.front().change->new_version != (installed == nullptr ? "" : installed->version))
      events.clear();
    return events;
  }

  std::optional<Event> last_event_of(const std::string& name) const {
    const std::vector<Event> events = events_of(name);
    return events.empty() ? std::nullopt : std::optional(events.front());
  }

  /// Either the required package left the range, or the one that requires it came afterwards.
  std::optional<Event> cause_of(const env::Requirement& violated) const {
    const std::vector<Event> events = events_of(violated.spec.name);
    if (events.empty() && !home_.history().events_of(violated.spec.name).empty()) return std::nullopt;
    const auto left_range = std::ranges::find_if(events, [&](const Event& event) {
      return !event.change->added() && violated.spec.matches(event.change->old_package());
    });
    return later_of(left_range != events.end() ? *left_range : last_event_of(violated.spec.name),
                    last_event_of(violated.of->name));
  }

  /// The change that most likely took the library away. A rebuild or a patch release seldom does, so look past those.
  std::optional<Event> loss_in(const std::string& source) const {
    std::vector<Event> events = events_of(source);
    events.erase(std::ranges::find_if(events, [](const Event& event) { return event.change->added(); }), events.end());
    const auto names_file = [&](const Event& event) { return text::contains(lost_file_, event.change->old_version); };
    const auto is_large = [](const Event& event) {
      const env::PackageChange& change = *event.change;
      return series_of(change.old_version) != series_of(change.new_version) || change.old_channel != change.new_channel;
    };
    auto found = std::ranges::find_if(events, names_file);
    if (found == events.end() && finding_.evidence.symbol.empty()) found = std::ranges::find_if(events, is_large);
    if (found == events.end()) found = events.begin();
    return events.empty() ? std::nullopt : std::optional(*found);
  }

  std::optional<Event> cause_without_violation() const {
    std::optional<Event> cause;
    for (const std::string& source : sources_) cause = later_of(cause, loss_in(source));
    // The file that fails is the one that must have worked before.
    const Package* needing = lost_file_.empty() ? packages_.requester_owner : packages_.owner;
    if (needing != nullptr && is_owner(needing->name) && !sources_.contains(needing->name))
      cause = later_of(cause, last_event_of(needing->name));
    return cause && !cause->change->added() ? cause : std::nullopt;
  }

  static void add_once(std::vector<Event>& events, const Event& event) {
    const auto is_same = [&](const Event& other) { return other.change->name == event.change->name; };
    if (std::ranges::none_of(events, is_same)) events.push_back(event);
  }

  void add_cause(const std::optional<Event>& event) {
    if (!event) return;
    add_once(packages_.cause.events, *event);
    if (packages_.cause.revision == nullptr || event->revision > packages_.cause.revision)
      packages_.cause.revision = event->revision;
  }

  /// Not if the requirements or the table show that the old build would fail as well.
  bool may_have_worked(const Package& old) const {
    const std::optional<package::Provider> known = package::known_provider(path::leaf(finding_.evidence.library));
    // Another build of the package that asks may ask for another number.
    const std::optional<env::MatchSpec> bound =
        known && known->package == old.name && !is_asking(old.name) ? env::MatchSpec::parse(known->spec) : std::nullopt;
    return (!bound || bound->matches(old)) &&
           std::ranges::all_of(packages_.cause.violations, [&](const env::Requirement& violated) {
             return violated.spec.name != old.name || violated.spec.matches(old);
           });
  }

  /// The causes, and what else of the fault their transaction changed.
  void find_reversible() {
    std::vector<Event> events = packages_.cause.events;
    std::set<std::string> names = sources_;
    for (const Package* owner : owners_) names.insert(owner->name);
    for (const std::string& name : names) {
      const std::optional<Event> last = last_event_of(name);
      if (last && last->revision == packages_.cause.revision) add_once(events, *last);
    }
    for (const Event& event : events) {
      if (!event.change->added() && may_have_worked(event.change->old_package()))
        packages_.cause.reversible.push_back(event);
    }
  }

  const Finding& finding_;
  PackageEvidence& packages_;
  const env::Environment& home_;
  std::string_view lost_file_;
  std::set<std::string> sources_;       ///< The packages that have the library, or should have.
  std::vector<const Package*> owners_;  ///< Of the files at fault, and of those that ask.
};

}  // namespace

void add_transaction(const ActivatedEnv& env, Finding& finding, std::string_view lost_file) {
  if (finding.packages.conda_home != nullptr) TransactionFinder(env, finding, lost_file).run();
}

}  // namespace rpathfix::diagnose
