#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/diagnosis.h"
#include "repair/remedy.h"

namespace rpathfix::repair {

/// Edits for a person to make with `rpathfix edit`, in this order.
struct PrintedEdits {
  std::vector<Step> steps;
  std::string purpose;
  std::string risk;     ///< As for a remedy.
  std::string refusal;  ///< Why there are none, though an edit would end the failure itself.
};

/// The edits that `fix` does not make: to a file where it does not write, or from a conda environment to a library
/// outside it. They are proved as its own are, for the whole diagnosis at once, when one is first asked for.
class EditProver {
 public:
  /// The diagnosis must outlive this.
  explicit EditProver(const diagnose::Diagnosis& diagnosis) : diagnosis_(diagnosis) {}

  /// All that it takes to make what the finding affects load. The finding has been investigated.
  PrintedEdits of(const diagnose::Finding& finding);

 private:
  struct Proved {
    std::size_t round = 0;
    Remedy remedy;
    std::string purpose;
    std::vector<std::string> affected;
  };
  void prove();

  const diagnose::Diagnosis& diagnosis_;
  std::vector<Proved> proved_;
  std::optional<diagnose::Diagnosis> remaining_;
};

}  // namespace rpathfix::repair
