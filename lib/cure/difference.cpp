// Two diagnoses cannot be compared by their findings. After libffi 3.3 gives way to 3.4, the same import may fail in a
// file of another name, under another rule. So each failure is known by its request: the package that asks, and the
// load path or symbol that it asks for. A request that newly fails is added, and one that no longer fails is mended. A
// failure that a package which is not on this disk might prevent counts as neither.
#include "cure/difference.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/folding.h"
#include "base/path.h"
#include "diagnose/rule.h"
#include "package/library_table.h"

namespace rpathfix::cure {
namespace {

using diagnose::Diagnosis;
using diagnose::Finding;
using env::Package;
using scan::Fault;

std::string owner_or_path(const scan::ActivatedEnv& env, const std::string& path) {
  const Package* owner = env.owner(path);
  return is_conda_package(owner) ? owner->name : path;
}

std::string request_id(const scan::ActivatedEnv& env, const Fault& fault) {
  return owner_or_path(env, fault.requester) + '\0' + (fault.load_path.empty() ? fault.symbol : fault.load_path);
}

/// For the files of a finding that no failure is about. Each has one of those files.
std::map<std::string, std::string> notice_ids(const scan::ActivatedEnv& env, const Finding& finding) {
  std::map<std::string, std::string> ids;
  for (const std::string& path : finding.unmet_paths()) {
    const std::string& absent = finding.evidence.absent_package;
    ids.try_emplace(std::string(finding.rule->name) + '\0' + (absent.empty() ? owner_or_path(env, path) : absent),
                    path);
  }
  return ids;
}

/// Tells the failures that may be no more than the absence of packages that are not on this disk.
class UnseenPackages {
 public:
  UnseenPackages(const Diagnosis& before, const Diagnosis& after, const std::vector<Package>& unseen)
      : before_(*before.env), after_(*after.env), unseen_(unseen) {}

  bool may_replace(const std::string& path) const {
    const Package* owner = path.empty() || unseen_.empty() ? nullptr : after_.owner(path);
    return owner != nullptr && has(owner->name);
  }

  bool may_prevent(const Finding& finding, const std::string& path) const {
    return may_replace(path) || has(finding.evidence.absent_package);
  }

  bool may_prevent(const Finding& finding, const Fault& fault) const {
    if (unseen_.empty()) return false;
    for (const std::string& file : {fault.requester, fault.expected_in, finding.evidence.candidate}) {
      if (may_replace(file)) return true;
    }
    if (may_replace(finding.path()) && (fault.requester.empty() || finding.evidence.outcome)) return true;
    // The python that stays in place may be of another version than the modules that are linked.
    const bool turns_on_host =
        fault.severity != scan::Severity::error || (fault.is_symbol() && fault.expected_in.empty());
    if (turns_on_host && may_replace(after_.host())) return true;
    return !fault.is_symbol() && !finding.evidence.outcome && may_supply(finding, fault);
  }

 private:
  bool has(const std::string& name) const { return std::ranges::count(unseen_, name, &Package::name) > 0; }

  bool is_new(const std::string& name) const { return after_.environment().packages().find(name) == nullptr; }

  bool may_supply(const Finding& finding, const Fault& fault) const {
    const std::string target = after_.disk().link_target(finding.path());
    const std::string_view leaf = path::leaf(target.empty() ? fault.load_path : target);
    const std::optional<package::Provider> known = package::known_provider(leaf);
    if ((known && has(known->package)) || (!target.empty() && may_replace(finding.path()))) return true;

    const std::vector<env::Owner> former = before_.environment().packages().with_leaf(leaf);
    const Package* needing = after_.owner(target.empty() ? fault.requester : finding.path());
    bool declares_former = false;
    for (const Package* package : needing == nullptr ? std::vector<const Package*>()
                                                     : after_.environment().packages().with_dependencies(*needing)) {
      for (const std::string& name : package->depends) {
        if (has(name) && (is_new(name) || former.empty())) return true;
        declares_former |=
            std::ranges::any_of(former, [&](const env::Owner& owner) { return owner.package->name == name; });
      }
    }
    // A package that nothing here names may be the old provider under a new name.
    return !declares_former && std::ranges::any_of(unseen_, [&](const Package& package) {
      return is_new(package.name) && package.subdir != "noarch";
    });
  }

  const scan::ActivatedEnv& before_;
  const scan::ActivatedEnv& after_;
  const std::vector<Package>& unseen_;
};

/// What already failed.
struct Earlier {
  Ids failures;  ///< With their symbols.
  std::map<std::string, scan::Severity> roots;
  /// Each root that failed with no program to open it, and its failure. That was in doubt, and a python only shows it.
  std::set<std::pair<std::string, std::string>> without_host;

  explicit Earlier(const Diagnosis& before) {
    for (const scan::Root& root : before.roots) roots.emplace(root.path, scan::Severity::none);
    for (const Finding& finding : before.findings) {
      for (const auto& [id, path] : notice_ids(*before.env, finding)) failures.insert(id);
      for (const std::string& path : finding.paths)
        failures.insert(std::string(finding.rule->name) + '\0' + owner_or_path(*before.env, path));
      for (const Fault& fault : finding.faults) {
        const std::string failure = request_id(*before.env, fault) + '\0' + fault.symbol;
        failures.insert(failure);
        for (const std::size_t position : fault.roots) {
          const scan::Root& root = before.roots[position];
          roots[root.path] = std::max(roots[root.path], fault.severity);
          if (root.host.empty()) without_host.emplace(root.path, failure);
        }
      }
    }
  }

  bool is_worsened_by(const Diagnosis& after, const Fault& fault) const {
    const std::string failure = request_id(*after.env, fault) + '\0' + fault.symbol;
    return std::ranges::any_of(fault.roots, [&](std::size_t position) {
      const scan::Root& root = after.roots[position];
      if (!root.host.empty() && without_host.contains({root.path, failure})) return false;
      const auto earlier = roots.find(root.path);
      return earlier != roots.end() && earlier->second < fault.severity;
    });
  }
};

/// The chief failure stays, since the evidence is about it.
Finding with_affected_of(const Diagnosis& after, Finding finding, const std::vector<Fault>& faults) {
  if (faults.size() == finding.faults.size()) return finding;
  std::set<std::string> roots;
  for (const Fault& fault : faults) {
    for (const std::size_t position : fault.roots) roots.insert(after.roots[position].path);
  }
  std::erase_if(finding.affected, [&](const std::string& path) { return !roots.contains(path); });
  if (finding.affected.empty()) finding.affected.assign(roots.begin(), roots.end());
  finding.severity = std::ranges::max(faults, {}, &Fault::severity).severity;
  return finding;
}

}  // namespace

Ids request_ids_of(const scan::ActivatedEnv& env, const Finding& finding) {
  Ids ids;
  for (const auto& [id, path] : notice_ids(env, finding)) ids.insert(id);
  for (const Fault& fault : finding.faults) ids.insert(request_id(env, fault));
  return ids;
}

std::vector<Failure> failures_in(const Diagnosis& diagnosis) {
  std::vector<Failure> failures;
  for (const Finding& finding : diagnosis.findings) {
    for (const Fault& fault : finding.faults)
      failures.push_back({&finding, &fault, finding.path(), request_id(*diagnosis.env, fault)});
    for (const auto& [id, path] : notice_ids(*diagnosis.env, finding))
      failures.push_back({&finding, nullptr, path, id});
  }
  return failures;
}

bool is_out_of_reach(const Finding& finding) {
  const diagnose::Evidence& evidence = finding.evidence;
  return evidence.symbol.empty() && !evidence.candidate.empty() &&
         text::equal_folded(path::leaf(evidence.candidate), path::leaf(evidence.library));
}

Difference difference_of(const Diagnosis& before, const Diagnosis& after, const package::Transaction& transaction) {
  const Earlier earlier(before);
  const UnseenPackages unseen(before, after, transaction.unseen);
  Difference difference;
  for (const Finding& finding : before.findings) difference.failing_before.merge(request_ids_of(*before.env, finding));

  for (const Finding& finding : after.findings) {
    difference.failing.merge(request_ids_of(*after.env, finding));
    if (is_out_of_reach(finding)) difference.out_of_reach.merge(request_ids_of(*after.env, finding));
    std::vector<Fault> added;
    for (const Fault& fault : finding.faults) {
      const std::string id = request_id(*after.env, fault);
      if (unseen.may_prevent(finding, fault)) {
        difference.undecided.insert(id);
        continue;
      }
      const bool is_worse = earlier.is_worsened_by(after, fault);
      difference.stops_loading |= is_worse;
      if (is_worse || !earlier.failures.contains(id + '\0' + fault.symbol)) added.push_back(fault);
      difference.uncovers_error |= fault.severity == scan::Severity::error && !difference.failing_before.contains(id);
    }
    bool is_new_notice = false;
    for (const auto& [id, path] : notice_ids(*after.env, finding)) {
      const bool is_undecided = unseen.may_prevent(finding, path);
      if (is_undecided) difference.undecided.insert(id);
      is_new_notice |= !is_undecided && !earlier.failures.contains(id);
    }
    difference.stops_loading |= is_new_notice && finding.severity == scan::Severity::error;
    if (is_new_notice) {
      difference.added.push_back(finding);
    } else if (!added.empty()) {
      difference.added.push_back(with_affected_of(after, finding, added));
    }
  }
  return difference;
}

bool has_any(const Ids& ids, const Ids& among) {
  return std::ranges::any_of(ids, [&](const std::string& id) { return among.contains(id); });
}

}  // namespace rpathfix::cure
