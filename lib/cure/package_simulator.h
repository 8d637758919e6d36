#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cure/client_damage.h"
#include "cure/difference.h"
#include "installers/action.h"
#include "package/local_packages.h"
#include "repair/printed_edits.h"

namespace rpathfix::cure {

enum class Effect : std::uint8_t {
  cures,
  uncovers,      ///< It ends these failures, and the next is then met.
  undecided,     ///< It was not simulated, or the answer turns on a package that is not on this disk.
  needs_repair,  ///< It brings the library, and an edit must still lead the search there.
  fails,
};

/// Tries changes on an overlay, for the findings of one diagnosis. What it learns is kept for all of them.
class PackageSimulator {
 public:
  /// The diagnosis must outlive this.
  explicit PackageSimulator(const diagnose::Diagnosis& diagnosis) : diagnosis_(diagnosis) {}

  const diagnose::Diagnosis& diagnosis() const { return diagnosis_; }
  const scan::ActivatedEnv& env() const { return *diagnosis_.env; }

  /// The packages on this disk that `target` could be given.
  const package::LocalPackages& packages_for(const env::Environment& target);

  /// Whether the transaction ends these requests' failures, while all that loads in the whole environment still does.
  Effect judge(const env::Environment& target, const package::Transaction& transaction, const Ids& requests);

  /// Whether all that loads in the environment still does after these actions, which are all LinkToCopy.
  bool keeps_loading(const installers::Actions& links);

  /// The real paths of the files that load this library today.
  const std::vector<std::string>& users_of(const env::Environment& target, const std::string& library);

  /// With the damage that its client has.
  const installers::Site& site_of(const env::Environment& environment);
  /// Those of its packages, and every pin.
  const std::vector<env::Requirement>& requirements_of(const env::Environment& target);

  repair::EditProver& edits() { return edits_; }

 private:
  /// What there is to know about changing one environment: this one, or the base of this venv.
  struct Target {
    std::optional<package::LocalPackages> packages;
    std::optional<installers::Site> site;
    std::optional<std::vector<env::Requirement>> requirements;
    std::map<std::size_t, diagnose::Diagnosis> before;     ///< By the position of the question.
    std::map<std::string, std::vector<Difference>> tried;  ///< By the builds that were linked.
    std::optional<std::map<std::string, std::vector<std::string>>> users;
  };

  /// What is diagnosed before and after a change.
  struct Question {
    scan::ActivatedEnvPtr env;
    scan::Scope scope;
  };
  using Comparison = std::function<void(const diagnose::Diagnosis& earlier, const diagnose::Diagnosis& later)>;

  /// This environment, and the target if that is another.
  std::vector<scan::ActivatedEnvPtr> envs_with(const env::Environment& target) const;
  std::vector<Question> questions_for(const env::Environment& target) const;
  const diagnose::Diagnosis& before(const env::Environment& target, std::size_t position, const Question& question);
  /// Shows the answers to each question without the view and with it.
  void compare(const env::Environment& target, const std::shared_ptr<const fs::FileView>& view,
               const Comparison& comparison);

  const diagnose::Diagnosis& diagnosis_;
  repair::EditProver edits_{diagnosis_};
  std::map<const env::Environment*, Target> targets_;
  std::size_t count_ = 0;
};

}  // namespace rpathfix::cure
