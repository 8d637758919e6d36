// The order of the cures that have passed the proof. The better known comes first, going back before going forward, and
// a command before what takes a hand. `rpathfix fix` is then put where it belongs, in both of its forms.
#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/escape.h"
#include "cure/proof.h"
#include "cure/search/wheel_search.h"

namespace rpathfix::cure {
namespace {

using Fix = repair::Fixability::Fix;

constexpr std::size_t most_cures = 3;

int rank_of(const Cure& cure) {
  if (cure.basis == Basis::simulated) return cure.kind == Cure::Kind::going_forward || cure.leaves_errors ? 2 : 0;
  if (cure.basis == Basis::recorded) return cure.kind == Cure::Kind::going_back ? 1 : 3;
  if (cure.kind == Cure::Kind::last_resort) return 6;
  return cure.actions.empty() && cure.kind != Cure::Kind::repair ? 5 : 4;
}

bool is_proved(const Cure& cure) {
  const auto* fix = cure.find<installers::RunFix>();
  return cure.basis == Basis::simulated && !cure.leaves_errors && (fix == nullptr || !fix->is_unsafe);
}

}  // namespace

/// First when it is safe, and last when it is not.
void Proof::add_repair(const repair::Fixability& fixability) {
  const bool can_help = fixability.fix != Fix::none || fixability.partly;
  cures_.resize(std::min(cures_.size(), most_cures - (can_help ? 1 : 0)));
  if (!can_help) return;
  installers::RunFix fix = run_fix();
  fix.is_unsafe = fixability.fix == Fix::unsafe;
  Cure cure{fix.is_unsafe ? fmt::format("repair it now (unsafe, since {}; can be undone)", fixability.risk)
                          : fmt::format("repair {} now (safe, no download, can be undone)",
                                        fixability.partly ? "some of it" : "it"),
            {fix},
            Basis::simulated,
            Cure::Kind::repair};
  cure.leaves_errors = fixability.partly || fixability.leaves_broken;
  if (fixability.leaves_broken) cure.purpose += ", though it then fails for another cause";
  spell(cure);
  // One that leaves some of it broken comes after those that cure it all.
  const auto place = fixability.fix == Fix::safe && !fixability.leaves_broken ? cures_.begin()
                     : fixability.partly ? std::ranges::find(cures_, Basis::likely, &Cure::basis)
                                         : cures_.end();
  cures_.insert(place, std::move(cure));
}

bool Proof::can_be_searched() const {
  const env::Environment& home = env().environment();
  // pixi downloads nothing to try, so its listing is only a better guess.
  const bool runs_client = target_ != nullptr && &target() == &home && home.kind() == env::Kind::conda &&
                           home.client() != env::Client::pixi_global &&
                           (home.client() != env::Client::pixi || !has_sound_cure());
  return is_about_packages(chief()) &&
         (runs_client ? env().holds(chief().path()) || !cures_.empty() : wheel_to_replace(env(), chief()) != nullptr);
}

/// Run by hand, a transaction that is not proved may break what works, and one that fails leaves aside what was moved
/// for it. `fix --packages` searches and previews in place of the one, and puts back the other, so it comes first.
void Proof::add_guarded_run() {
  if (!options_->sysroot.empty() || !simulator_->diagnosis().fix_arguments || env().environment().frozen()) return;
  const bool searches = std::ranges::none_of(cures_, is_proved) && can_be_searched();
  const auto by_hand = searches ? cures_.begin() : std::ranges::find_if(cures_, [&](const Cure& cure) {
    return cure.find<installers::Prepare>() != nullptr && cure.spelling.is_transaction;
  });
  if (!searches && by_hand == cures_.end()) return;
  installers::RunFix fix = run_fix();
  fix.changes_packages = true;
  const bool only_prints =
      env().environment().kind() != env::Kind::conda || env().environment().client() == env::Client::pixi;
  Cure cure{searches
                ? fmt::format("search {}", only_prints ? "for a version that works, and print its install"
                                                       : "your channels for builds that work (downloads, then asks)")
                : by_hand->purpose + ", if that works in a preview (downloads, then asks)",
            {fix},
            searches ? Basis::likely : by_hand->basis,
            Cure::Kind::repair};
  spell(cure);
  const auto guarded = cures_.insert(by_hand, std::move(cure));
  if (cures_.size() <= most_cures) return;
  const auto spare = std::ranges::find_if(cures_.rbegin(), cures_.rend(), [&](const Cure& other) {
    return other.kind != Cure::Kind::repair && &other != &*(guarded + 1);
  });
  cures_.erase(spare == cures_.rend() ? cures_.end() - 1 : std::next(spare).base());
}

Cures Proof::finished(const repair::Fixability& fixability) && {
  Words remarks;
  if (!refusal_.empty() && !has_sound_cure()) {
    remarks.push_back(
        fmt::format("{} {}.", cures_.empty() ? "No known command cures this, because" : "Note that", refusal_));
  }
  std::ranges::stable_sort(cures_, {}, rank_of);
  add_repair(fixability);
  const bool is_error = has_disk() && chief().severity == scan::Severity::error;
  if (is_error) add_guarded_run();
  for (const Cure& cure : cures_) {
    for (const std::string& remark : cure.spelling.remarks) {
      if (std::ranges::count(remarks, remark) == 0) remarks.push_back(remark);
    }
  }
  if (const env::Environment& home = home_->environment();
      has_disk() && &home != &env().environment() && home.kind() != env::Kind::python) {
    const installers::Spelling fix = installers::spell(*home_, {installers::RunFix{home.prefix(), {}}});
    remarks.push_back(fmt::format("The file is part of another environment, {}, so look for a repair there, with `{}`.",
                                  home.name(), escape::command(fix.steps.front())));
  }
  if (is_error && cures_.empty() && remarks.empty())
    remarks.emplace_back("No known command cures this, because nothing here tells which package would.");
  return {std::move(cures_), std::move(remarks)};
}

}  // namespace rpathfix::cure
