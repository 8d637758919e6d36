// A library cannot be judged alone, since its searches use the rpaths of whatever loaded it. So the programs and
// modules are simulated first, each as its own process. Only a library that none of them reached is then opened by
// itself. One failure shows in many processes, so faults are merged by what they ask for, and each keeps its roots.
// Last, each fault is weighed against those roots, and dropped if it may be harmless.
#include "scan/survey.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/folding.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "scan/faults/obstacle.h"
#include "scan/faults/severity_policy.h"
#include "scan/faults/stand_ins.h"
#include "scan/hosts/python.h"
#include "scan/packaged/packaged_exemptions.h"
#include "scan/packaged/packaged_roots.h"
#include "scan/quirks.h"
#include "scan/roots/named_files.h"
#include "scan/roots/outside_roots.h"
#include "scan/roots/preloading.h"
#include "scan/roots/recorded_roots.h"
#include "scan/simulator.h"

namespace rpathfix::scan {
namespace {

dyld::Settings settings_for(const ActivatedEnv& env, const Scope& scope) {
  dyld::Settings settings = env.settings();
  if (scope.searches_alone) settings.check_symbols = settings.check_signatures = false;
  return settings;
}

class Surveyor {
 public:
  Surveyor(const ActivatedEnv& env, const Scope& scope, const TraceObserver& observe)
      : env_(env),
        observe_(observe),
        simulator_(env.machine(), settings_for(env, scope)),
        preloading_(env, simulator_) {
    survey_.scope = scope;
  }

  Survey run() && {
    collect_roots();
    add_hosts();
    // The rules will ask what is lost, and a short simulation leaves a core idle.
    const auto compare_records = [&] { env_.lost_files(); };
    const auto simulate_first = [&] { simulate(std::exchange(first_, {})); };
    if (survey_.scope.whole() && !observe_) {
      parallel_pair(env_.machine().setup().jobs, simulate_first, compare_records);
    } else {
      simulate_first();
    }
    // Libraries that others name come last, or a long chain of them would be walked once for each link.
    simulate(take_unreached(true));
    simulate(take_unreached(false));
    weigh_faults();
    sort_unique(survey_.packaged_needs);
    return std::move(survey_);
  }

 private:
  void collect_roots() {
    const Scope& scope = survey_.scope;
    for (const Root& root : scope.roots) add(root);
    std::vector<std::string> folders;
    for (const std::string& path : scope.paths) {
      const fs::Resolved& real = env_.disk().resolve(path);
      if (real.is_folder()) {
        folders.push_back(real.path);
      } else if (std::optional<Root> root = scope.is_strict() ? strict_root(env_, path) : named_root(env_, path)) {
        add(std::move(*root));
      } else {
        survey_.not_code.push_back(path);
      }
    }
    if (scope.whole()) folders.push_back(env_.prefix());
    for (const std::string& folder : folders) add_folder(folder);
    if (scope.whole() && !env_.loose()) add_outside(env_.python_path().outside());
    if (!scope.names.empty()) add_named();
  }

  void add_folder(const std::string& folder) {
    if (folder == env_.prefix() && !env_.loose() && !survey_.scope.is_strict()) {
      for (Root& root : roots_of_environment()) add(std::move(root));
      append(survey_.closed_folders, env_.inventory().closed_folders());
      add_python();
      return;
    }
    const Inventory inventory(env_.machine(), folder);
    for (Root& root : survey_.scope.is_strict() ? strict_roots_in(env_, inventory) : roots_in(env_, inventory))
      add(std::move(root));
    append(survey_.closed_folders, inventory.closed_folders());
  }

  std::vector<Root> roots_of_environment() const {
    std::vector<Root> roots;
    const auto read_ahead = [&] {
      if (survey_.scope.files_alone) return;
      env_.environment().packages().all();
      env_.environment().former_prefixes();
      env_.environment().history();
      if (!survey_.scope.names.empty()) env_.named_files(survey_.scope.names);
    };
    parallel_pair(env_.machine().setup().jobs, [&] { roots = roots_in(env_, env_.inventory()); }, read_ahead);
    // A client is still at work while a post-link script runs.
    if (!survey_.scope.files_alone) append(roots, roots_from_records(env_));
    if (const std::string linked = python::linked_site_packages(env_.environment()); !linked.empty())
      append(roots, roots_in(env_, Inventory(env_.machine(), linked)));
    const fs::Resolved& folder = env_.disk().resolve(python::base_modules_folder(env_.environment()));
    for (Root& root :
         folder.is_folder() ? roots_in(env_, Inventory(env_.machine(), folder.path)) : std::vector<Root>()) {
      root.optional = has_quirk(root.path, Quirk::optional_in_base);
      roots.push_back(std::move(root));
    }
    return roots;
  }

  void add_named() {
    std::vector<Root> roots = roots_of_environment();
    const NamedFiles& named = *(survey_.named = &env_.named_files(survey_.scope.names));
    for (Root& root : roots) {
      if (named.covers(root)) add(std::move(root));
    }
    add_outside(named.outside());
    // A package with no compiled code still needs its python.
    if (first_.empty() && libraries_.empty()) add_python();
  }

  /// A source folder often keeps modules for other pythons, which this one passes over.
  void add_outside(const std::vector<python::Import>& imports) {
    append(survey_.outside, imports);
    for (const python::Import& import : imports) {
      for (Root& root : modules_of(env_, import)) {
        if (!python::is_for_another_python(env_, root.path) && (!survey_.named || survey_.named->covers(root)))
          add(std::move(root));
      }
    }
  }

  void add(Root root) {
    if (!known_.insert(root.path).second) return;
    // A package's library may count on the rpaths of the package's own program.
    const bool waits = root.is_opened_only_if_unreached(env_.packaged() != nullptr);
    (waits ? libraries_ : first_).push_back(std::move(root));
  }

  /// A python that is gone or unreadable is in no listing of programs, and matters more than any of them.
  void add_python() {
    const std::string python = path::join(env_.prefix(), "bin/python");
    if (!env_.host().empty()) {
      add_host(env_.host());
    } else if (!env_.environment().venv() && env_.disk().resolve_parent(python) && !env_.disk().resolve(python)) {
      add({.kind = Root::Kind::program, .path = python});
    }
  }

  void add_host(const std::string& host) {
    std::erase_if(libraries_, [&](const Root& root) { return root.path == host && known_.erase(host) > 0; });
    add({.kind = Root::Kind::program, .path = host});
  }

  void add_hosts() {
    if (survey_.scope.files_alone) return;
    std::set<std::string> hosts;
    for (const Root& root : first_) hosts.insert(root.host);
    if (!libraries_.empty()) hosts.insert(libraries_.front().host);
    hosts.erase("");
    for (const std::string& host : hosts) add_host(host);
  }

  /// Takes the libraries that nothing has reached yet; with `tops`, only those that none of the others names.
  std::vector<Root> take_unreached(bool tops) {
    std::erase_if(libraries_,
                  [&](const Root& root) { return survey_.images.contains(root.path) || refused_.contains(root.path); });
    std::unordered_set<std::string> named;
    for (std::size_t i = 0; tops && i < libraries_.size(); ++i) {
      for (const macho::Slice& slice : env_.machine().store().get(env_.disk(), libraries_[i].path).image().slices) {
        for (const macho::Dependency& need : slice.dependencies) named.insert(text::folded(path::leaf(need.load_path)));
      }
    }
    std::vector<Root> taken;
    std::vector<Root> left;
    for (Root& root : libraries_) {
      (named.contains(text::folded(path::leaf(root.path))) ? left : taken).push_back(std::move(root));
    }
    libraries_ = std::move(left);
    return taken;
  }

  /// Works in batches, so that only a few traces are in memory at once.
  void simulate(std::vector<Root> roots) {
    constexpr std::size_t batch = 128;
    const std::size_t total = survey_.roots.size() + roots.size() + libraries_.size();
    for (std::size_t start = 0; start < roots.size(); start += batch) {
      env_.machine().report_progress("loading", survey_.roots.size(), total);
      std::vector<std::optional<dyld::Process>> processes(std::min(batch, roots.size() - start));
      parallel_for(processes.size(), env_.machine().setup().jobs, [&](std::size_t i) {
        Root& root = roots[start + i];
        // What is wrong with python must not hide what is wrong with its modules.
        if (simulator_.host_is_dead(root)) root = without_host(env_, root);
        processes[i] = preloading_.run(root);
      });
      for (std::size_t i = 0; i < processes.size(); ++i) {
        if (observe_) observe_(roots[start + i], processes[i]->trace());
        record(processes[i]->trace(), survey_.roots.size());
        survey_.roots.push_back(std::move(roots[start + i]));
      }
    }
  }

  void record(const dyld::Trace& trace, std::size_t root) {
    for (std::size_t i = trace.first_new_image; i < trace.images.size(); ++i) {
      const dyld::LoadedImage& image = trace.images[i];
      survey_.images.try_emplace(image.path, Reached{image.file, image.slice, {}}).first->second.roots.push_back(root);
    }
    for (const dyld::Search& search : trace.searches) {
      if (!search.requester || !fell_back(search)) continue;
      const dyld::LoadedImage& found = trace.images[*search.target];
      if (found.file == nullptr || text::contains(search.load_path, "/") || env_.holds(found.path)) continue;
      survey_.fallback_hits.push_back({.requester = trace.images[*search.requester].path,
                                       .load_path = search.load_path,
                                       .arch = trace.arch,
                                       .roots = {root}});
    }
    if (env_.packaged() != nullptr) record_packaged_needs(trace);
    for (Fault& fault : faults_in(env_, trace)) {
      if (const dyld::Attempt* refusal = fault.refusal()) refused_.insert(refusal->file);
      // Under another program's rpaths, the same search may fail for another reason.
      const std::optional<Obstacle> obstacle = obstacle_of(env_, fault);
      const auto [place, is_new] =
          positions_.try_emplace(fault.identity() + (obstacle ? obstacle->path : ""), survey_.faults.size());
      if (is_new) survey_.faults.push_back(std::move(fault));
      std::vector<std::size_t>& roots = survey_.faults[place->second].roots;
      if (roots.empty() || roots.back() != root) roots.push_back(root);
    }
  }

  void record_packaged_needs(const dyld::Trace& trace) {
    for (const dyld::Search& search : trace.searches) {
      if (search.kind != dyld::Search::Kind::dependency || !search.requester || !search.target || search.weak) continue;
      const std::string& requester = trace.images[*search.requester].path;
      const dyld::LoadedImage& found = trace.images[*search.target];
      if (found.file == nullptr || !env_.packaged()->has(requester)) continue;
      // A library that is loaded already is taken with no search, so its link may not be among the attempts.
      std::string place = search.attempts.empty() ? "" : search.attempts.back().path;
      if (path::leaf(place) != path::leaf(search.load_path) || env_.disk().resolve(place).path != found.path)
        place = path::join(path::parent(found.path), path::leaf(search.load_path));
      const bool is_by_rpath = !search.attempts.empty() && search.attempts.back().origin == dyld::Origin::rpath;
      survey_.packaged_needs.push_back({requester, search.load_path,
                                        env_.disk().resolve(place).path == found.path ? place : found.path,
                                        is_by_rpath ? search.attempts.back().detail : ""});
    }
  }

  void weigh_faults() {
    const SeverityPolicy policy(env_, preloading_, survey_);
    for (Fault& fault : survey_.faults) {
      fault.severity = Severity::none;
      std::vector<std::size_t> gravest;
      for (const std::size_t root : fault.roots) {
        const Severity severity = policy.weigh(fault, survey_.roots[root]);
        if (severity > fault.severity) gravest.clear();
        if (severity >= fault.severity) gravest.push_back(root);
        fault.severity = std::max(fault.severity, severity);
      }
      if (fault.severity == Severity::none && may_come_with_dependency(env_, fault, survey_.roots[fault.roots.front()]))
        survey_.left_to_dependencies.emplace_back(path::leaf(fault.load_path));
      if (fault.severity == Severity::none && fault.refusal() == nullptr && !fault.is_symbol() &&
          !env_.holds(fault.requester) && !survey_.scope.paths.empty() && !survey_.scope.files_alone)
        survey_.left_to_host.emplace_back(path::leaf(fault.load_path));
      fault.roots = std::move(gravest);
    }
    sort_unique(survey_.left_to_dependencies);
    sort_unique(survey_.left_to_host);
    std::erase_if(survey_.faults, [](const Fault& fault) { return fault.severity == Severity::none; });
  }

  const ActivatedEnv& env_;
  const TraceObserver& observe_;
  Simulator simulator_;
  Preloading preloading_;
  Survey survey_;
  std::vector<Root> first_;
  std::vector<Root> libraries_;
  std::unordered_set<std::string> known_;
  std::unordered_set<std::string> refused_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

Survey survey(const ActivatedEnv& env, const Scope& scope, const TraceObserver& observe) {
  return Surveyor(env, scope, observe).run();
}

}  // namespace rpathfix::scan
