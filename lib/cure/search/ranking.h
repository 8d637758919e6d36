#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cure/search/selection.h"
#include "cure/search/shelf.h"
#include "cure/search/suspects.h"

namespace rpathfix::cure {

/// Which way the build that is sought lies from one that does not do.
enum class Direction : std::uint8_t { unknown, older, newer };

/// From the numbers of the library that is asked for and the one that is there. It is the provider's way.
Direction direction_of(std::string_view wanted, std::string_view present);

/// The builds that one suspect might move to from one selection, the likeliest first.
class Ranking {
 public:
  struct Candidate {
    const Package* build = nullptr;
    double doubt = 0;
    bool is_on_far_side = false;  ///< Of a build that has the wrong number.
    double off_centre = 0;        ///< The part of its doubt that is for its distance from the middle of the others.
  };

  /// It lists the suspect's builds, and leaves out those that a pin or an earlier choice rules out.
  Ranking(const Suspect& suspect, const Selection& selection, const Declarations& declarations, Shelf& shelf);

  std::optional<Candidate> best() const;
  void take(const Package* build);
  /// That build has left the failure as it was, so those like it probably would too.
  void learn(const Package& build, Direction providers_way);

  /// A pin that has ruled out some of the builds, or null.
  const env::Requirement* pin() const { return pin_; }

 private:
  void favour_the_middle();

  bool is_provider_;
  int wrong_numbers_ = 0;
  std::vector<Candidate> candidates_;
  const env::Requirement* pin_ = nullptr;
};

}  // namespace rpathfix::cure
