// A client that is asked for one build may change many. To foresee that, each wanted build is taken from this disk, and
// each of its unmet requirements chooses one more build in turn. No choice is taken back. The pins and the packages
// that stay are then tested against the choices. Where a real solver would have more to do, the result is only called
// incomplete, so that nobody takes it for a proof.
#include "cure/resolver.h"

#include <algorithm>
#include <deque>
#include <map>

#include "base/path.h"
#include "base/text.h"
#include "env/places/area.h"

namespace rpathfix::cure {
namespace {

using env::Requirement;
using package::LocalPackage;

/// What one name is to become.
struct Choice {
  env::MatchSpec spec;
  std::optional<Package> build = {};

  bool may_meet(const Requirement& requirement) const {
    return build ? requirement.spec.matches(*build) : requirement.spec.overlaps(spec);
  }
};

class Resolver {
 public:
  Resolver(const env::Environment& target, const package::LocalPackages& local, std::vector<Requirement> requirements,
           const std::string& subdir, const env::Revision* revision)
      : target_(target), local_(local), subdir_(subdir), revision_(revision), requirements_(std::move(requirements)) {}

  Resolution run(const std::vector<Spec>& wanted) && {
    if (std::ranges::none_of(
            wanted, [&](const Spec& one) { return one.build && one.build->name == "python" && was_there(*one.build); }))
      pin_python();
    for (const Spec& one : wanted) {
      const env::MatchSpec spec = one.parsed().value_or(env::MatchSpec{one.name()});
      if (!choose({spec, one.build})) result_.has_wanted_files = false;
    }
    for (; !waiting_.empty(); waiting_.pop_front()) meet(waiting_.front());
    for (const Requirement& requirement : requirements_) test(requirement);
    result_.is_complete = result_.is_complete && result_.transaction.unseen.empty();
    return std::move(result_);
  }

 private:
  bool was_there(const Package& package) const {
    return revision_ != nullptr && std::ranges::any_of(revision_->changes, [&](const env::PackageChange& change) {
             return change.old_package().dist() == package.dist();
           });
  }

  /// As the clients do. Another python would not see the packages that pip installed.
  void pin_python() {
    const Package* python = env::installed_package(target_, "python");
    if (python == nullptr) return;
    const std::string text = "python " + std::string(env::series_of(python->version)) + ".*";
    if (std::optional<env::MatchSpec> spec = env::MatchSpec::parse(text))
      requirements_.push_back({nullptr, text, std::move(*spec), true});
  }

  std::optional<LocalPackage> sound_copy_of(Package build) {
    if (build.subdir.empty()) build.subdir = subdir_;
    std::optional<LocalPackage> sound;
    for (LocalPackage& copy : local_.copies_of(build)) {
      // A client may take any cached copy, so each must be sound.
      if (sound && (copy.is_installed || copy.folder == sound->folder)) continue;
      copy = local_.with_files(std::move(copy));
      if (local_.is_intact(copy)) {
        if (!sound) sound = std::move(copy);
      } else if (!copy.is_installed && is_extracted(copy) &&
                 std::ranges::count(result_.damaged_folders, copy.folder) == 0) {
        result_.damaged_folders.push_back(copy.folder);
      }
    }
    return sound;
  }

  /// The user will be told to move the folder, and a record may name any folder as its cache.
  bool is_extracted(const LocalPackage& copy) const {
    return path::leaf(copy.folder).starts_with(copy.package.dist()) &&
           !env::is_environment(target_.disk(), copy.folder);
  }

  /// False if its files are not here.
  bool choose(Choice choice) {
    const std::string name = choice.spec.name;
    if (chosen_.contains(name)) return false;
    const Package* installed = env::installed_package(target_, name);
    std::optional<LocalPackage> copy = choice.build ? sound_copy_of(*choice.build) : std::nullopt;
    if (copy) choice.build = copy->package;
    const Choice& kept = chosen_.emplace(name, std::move(choice)).first->second;
    if (!copy) {
      result_.transaction.unseen.push_back({.name = name});
      return false;
    }
    if (installed != nullptr) result_.transaction.unlink.push_back(installed);
    // The same build again asks for nothing new.
    if (installed == nullptr || installed->dist() != copy->package.dist()) {
      for (Requirement& requirement : env::requirements_of(*kept.build)) waiting_.push_back(std::move(requirement));
    }
    result_.transaction.link.push_back(std::move(*copy));
    return true;
  }

  /// A requirement of a package that is to be linked.
  void meet(const Requirement& requirement) {
    const std::string& name = requirement.spec.name;
    if (const auto choice = chosen_.find(name); choice != chosen_.end()) {
      if (!choice->second.may_meet(requirement)) result_.is_complete = false;
      return;
    }
    if (!env::is_violated(target_, requirement)) return;
    std::vector<LocalPackage> builds = local_.named(name, subdir_);
    std::erase_if(builds, [&](const LocalPackage& one) { return !requirement.spec.matches(one.package); });
    std::ranges::stable_partition(builds, [&](const LocalPackage& one) { return was_there(one.package); });
    if (choose({requirement.spec, builds.empty() ? std::nullopt : std::optional(builds.front().package)})) {
      result_.dependencies.push_back(Spec::exactly(builds.front().package));
    }
  }

  /// A requirement of a package that is installed, or a pin.
  void test(const Requirement& requirement) {
    const auto choice = chosen_.find(requirement.spec.name);
    if (choice == chosen_.end() || choice->second.may_meet(requirement) ||
        (requirement.of != nullptr && chosen_.contains(requirement.of->name)))
      return;
    // One that is violated today may be an old range that the channel has patched since.
    if (requirement.of != nullptr && env::is_violated(target_, requirement)) {
      result_.is_complete = false;
    } else {
      result_.conflicts.push_back(requirement);
    }
  }

  const env::Environment& target_;
  const package::LocalPackages& local_;
  const std::string& subdir_;
  const env::Revision* revision_;
  std::vector<Requirement> requirements_;
  std::map<std::string, Choice> chosen_;
  std::deque<Requirement> waiting_;
  Resolution result_;
};

}  // namespace

Resolution resolve(const env::Environment& target, const package::LocalPackages& local,
                   const std::vector<Requirement>& requirements, const std::vector<Spec>& wanted,
                   const std::string& subdir, const env::Revision* revision) {
  return Resolver(target, local, requirements, subdir, revision).run(wanted);
}

std::string in_words(const std::vector<Spec>& specs) {
  Words titles;
  for (const Spec& spec : specs)
    titles.push_back(spec.build ? spec.build->name + " " + spec.build->version : spec.text);
  return text::listed(titles);
}

}  // namespace rpathfix::cure
