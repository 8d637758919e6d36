// conda solves on what packages declare, and most breakage is a declaration that is wrong. This solves on the binaries.
//
// It is a best-first search over selections of builds. A selection with an unmet requirement branches on the two
// packages of that, which takes only their listings. One that meets them all is downloaded, laid over the environment
// and simulated, and then branches on the suspects of its first failure. So a chain of packages can move together.
//
// A branch stands for all the builds of one suspect, and gives them one at a time. Its cost grows with the doubt of the
// next one and with each that has failed, so the search turns to another suspect before it has tried a hundred builds
// of the first. A build that leaves its own failure as it was is dropped with all that was chosen after it: any
// solution must change one of the two sides in a way that ends that failure, and the other side has a branch of its
// own.
#include "cure/search/build_search.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/path.h"
#include "env/library_name.h"

namespace rpathfix::cure {
namespace {

using Move = Suspect::Move;

struct Branch;

/// One build that a branch has given.
struct Pick {
  Branch* branch = nullptr;
  const Package* build = nullptr;
  bool is_useless = false;
};

struct Node {
  Selection selection;
  std::vector<std::shared_ptr<Pick>> choices = {};
  double cost = 0;
};

/// What a branch is to end. It is empty for a requirement.
struct Aim {
  std::string failure = {};
  std::string library = {};
  Direction direction = Direction::unknown;
};

struct Branch {
  Node from;
  Suspect suspect;
  Aim aim;
  std::optional<Ranking> ranking = {};  ///< Once its builds are listed.
  std::size_t given = 0;

  bool has_one_move() const { return suspect.move == Move::reinstall || suspect.move == Move::remove; }
  bool is_finished() const {
    return std::ranges::any_of(from.choices, &Pick::is_useless) ||
           (has_one_move() ? given > 0 : ranking && !ranking->best());
  }
  /// Of the node that it would give next. Before its listing, that is a hopeful guess.
  double cost() const {
    const double doubt = ranking ? ranking->best().value_or(Ranking::Candidate()).doubt : 0.5;
    return from.cost + suspect.doubt + 0.5 * doubt + 0.4 * static_cast<double>(given);
  }
};

class BestFirst {
 public:
  BestFirst(const Goal& goal, const Declarations& declarations, Shelf& shelf, SearchLog& log)
      : goal_(goal), declarations_(declarations), shelf_(shelf), log_(log) {}

  std::optional<Solution> run(const Node& start, const diagnose::Diagnosis& diagnosis,
                              const std::optional<Suspect>& first) && {
    if (first) {
      add_branch(start, *first, {});
    } else if (const std::vector<Failure> open = goal_.open_in(diagnosis); !open.empty()) {
      branch_on(start, diagnosis, open.front());
    }
    for (std::size_t step = 0; step < limits::search_steps && simulations_ < limits::search_simulations; ++step) {
      std::erase_if(waiting_, [](const Branch* branch) { return branch->is_finished(); });
      if (waiting_.empty()) return std::nullopt;
      shelf_.env()->machine().report_progress("searching", simulations_, limits::search_simulations);
      Branch& branch = **std::ranges::min_element(waiting_, {}, &Branch::cost);
      if (!branch.has_one_move() && !branch.ranking) {
        list(branch);
      } else if (std::optional<Solution> solution = visit(next_of(branch))) {
        return solution;
      }
    }
    log_.gave_up = true;
    return std::nullopt;
  }

 private:
  void add_branch(const Node& node, Suspect suspect, const Aim& aim) {
    std::erase_if(suspect.along, [&](const std::string& name) { return node.selection.builds.contains(name); });
    if (suspect.move == Move::reinstall ? suspect.along.empty() : node.selection.is_settled(suspect.name)) return;
    waiting_.push_back(&branches_.emplace_back(Branch{node, std::move(suspect), aim}));
  }

  void branch_on(const Node& node, const diagnose::Diagnosis& diagnosis, const Failure& failure) {
    const scan::ActivatedEnv& env = *diagnosis.env;
    const Aim aim = {failure.identity(), library_in(env, failure), direction_in(env, failure)};
    for (const Suspect& suspect : suspects_for(env, failure)) add_branch(node, suspect, aim);
  }

  void branch_on(const Node& node, const env::Requirement& unmet) {
    const std::string& asking = unmet.of->name;
    const std::string& provider = unmet.spec.name;
    add_branch(node, {provider, Move::provide, 0, asking}, {});
    add_branch(node, {asking, Move::ask_anew, 0, provider}, {});
    for (const std::string& name : {asking, unmet.is_constraint ? provider : ""}) {
      const Package* installed = declarations_.installed(name);
      // A requested package is never removed, and one that others require takes those along.
      if (installed != nullptr && !env::is_requested(shelf_.env()->environment(), *installed))
        add_branch(node, {name, Move::remove, unmet.is_constraint ? 0.3 : 1.5}, {});
    }
  }

  void list(Branch& branch) {
    Ranking& ranking = branch.ranking.emplace(branch.suspect, branch.from.selection, declarations_, shelf_);
    if (ranking.pin() != nullptr) log_.pins.insert(ranking.pin()->text);
    const Package* current = declarations_.current(branch.from.selection, branch.suspect.name);
    if (current != nullptr && !branch.aim.failure.empty()) ranking.learn(*current, branch.aim.direction);
  }

  Node next_of(Branch& branch) {
    Node node = branch.from;
    node.cost = branch.cost();
    ++branch.given;
    const Package* build = nullptr;
    if (branch.ranking) {
      const Ranking::Candidate candidate = branch.ranking->best().value_or(Ranking::Candidate());
      branch.ranking->take(build = candidate.build);
      // Most of a doubt is about the choice alone. If all of it were handed down, no long chain would get its turn.
      node.cost -= 0.4 * candidate.doubt;
    }
    if (branch.suspect.move != Move::reinstall) node.selection = node.selection.with(branch.suspect.name, build);
    for (const std::string& name : branch.suspect.along)
      node.selection = node.selection.with(name, declarations_.installed(name));
    node.choices.push_back(std::make_shared<Pick>(Pick{&branch, build}));
    return node;
  }

  std::optional<Solution> visit(const Node& node) {
    if (!seen_.insert(node.selection.key()).second) return std::nullopt;
    for (const std::string& name : node.selection.settled) {
      const std::vector<const env::Requirement*> unmet = declarations_.unmet(node.selection, name);
      if (unmet.empty()) continue;
      branch_on(node, *unmet.front());
      return std::nullopt;
    }
    const auto is_away = [&](const auto& one) { return one.second != nullptr && !shelf_.is_on_disk(*one.second); };
    if (!shelf_.can_fetch() && std::ranges::any_of(node.selection.builds, is_away)) return Solution{node.selection};
    return fetch(node) ? simulate(node) : std::nullopt;
  }

  /// In the order of the choices, so that a build which lacks its library spares the downloads of the rest.
  bool fetch(const Node& node) {
    for (const std::string& name : node.selection.settled) {
      const Package* build = node.selection.builds.at(name);
      const package::LocalPackage* copy = build == nullptr ? nullptr : shelf_.copy_of(*build);
      const auto choice = std::ranges::find(node.choices, build, &Pick::build);
      if (build != nullptr && copy == nullptr) {
        if (choice != node.choices.end()) (*choice)->is_useless = true;
        if (!shelf_.why_not(*build).empty())
          note({title_of(*build)}, "it could not be tried, since " + shelf_.why_not(*build));
        return false;
      }
      if (copy != nullptr && choice != node.choices.end() && has_other_number(**choice, *copy)) return false;
    }
    return true;
  }

  bool has_other_number(Pick& choice, const package::LocalPackage& copy) {
    const std::string& wanted = choice.branch->aim.library;
    if (wanted.empty() || choice.branch->suspect.move != Move::provide) return false;
    std::string_view other;
    for (const env::RecordedFile& file : copy.files) {
      if (path::leaf(file.path) == wanted) return false;
      if (file.path.ends_with(".dylib") && env::name_match(wanted, file.path) == env::NameMatch::other_version)
        other = path::leaf(file.path);
    }
    if (other.empty()) return false;
    note({title_of(copy.package)}, fmt::format("it has {}, and not {}", other, wanted));
    drop(choice, direction_of(wanted, other));
    return true;
  }

  static void drop(Pick& choice, Direction direction) {
    choice.is_useless = true;
    if (choice.branch->ranking) choice.branch->ranking->learn(*choice.build, direction);
  }

  std::optional<Solution> simulate(Node node) {
    ++simulations_;
    const diagnose::Diagnosis diagnosis = diagnosis_with(node.selection, shelf_);
    const std::vector<Failure> open = goal_.open_in(diagnosis);
    if (open.empty() || can_be_repaired(diagnosis, open)) return Solution{node.selection, diagnosis, !open.empty()};

    for (const std::shared_ptr<Pick>& choice : node.choices) {
      const auto same = std::ranges::find(open, choice->branch->aim.failure, &Failure::identity);
      // The same request may now fail for a reason that the next step can mend, such as a file that was unlinked.
      if (same == open.end() || same->finding->evidence.is_lost || is_out_of_reach(*same->finding)) continue;
      note(titles_in(node.selection), failure_in_words(*diagnosis.env, *same));
      drop(*choice, direction_in(*diagnosis.env, *same));
      return std::nullopt;
    }
    note(titles_in(node.selection), failure_in_words(*diagnosis.env, open.front()));
    node.cost += 0.2;
    branch_on(node, diagnosis, open.front());
    return std::nullopt;
  }

  static std::string title_of(const Package& build) {
    return fmt::format("{} {} ({})", build.name, build.version, build.build);
  }

  Words titles_in(const Selection& selection) const {
    Words titles;
    for (const std::string& name : selection.settled) {
      const Package* build = selection.builds.at(name);
      titles.push_back(build == nullptr ? "no " + name
                                        : title_of(*build) + (build == declarations_.installed(name) ? " again" : ""));
    }
    return titles;
  }

  void note(Words builds, std::string reason) {
    const auto is_same = [&](const Attempt& attempt) { return attempt.builds == builds; };
    if (std::ranges::none_of(log_.attempts, is_same)) log_.attempts.push_back({std::move(builds), std::move(reason)});
  }

  const Goal& goal_;
  const Declarations& declarations_;
  Shelf& shelf_;
  SearchLog& log_;
  std::deque<Branch> branches_;
  std::vector<Branch*> waiting_;
  std::set<std::string> seen_;
  std::size_t simulations_ = 0;
};

}  // namespace

std::optional<Solution> search_builds(const Goal& goal, Selection start, const diagnose::Diagnosis& diagnosis,
                                      const Declarations& declarations, Shelf& shelf, SearchLog& log,
                                      const std::optional<Suspect>& first) {
  start.settled.clear();
  return BestFirst(goal, declarations, shelf, log).run({std::move(start)}, diagnosis, first);
}

}  // namespace rpathfix::cure
