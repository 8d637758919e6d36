// A rule says what is wrong, and does not choose the cure. Each source below reads the evidence and offers what might
// help, as typed actions. The proof refutes, simulates and orders them. A text alone gives less evidence to the same
// sources, so those that need no disk serve both.
#include "cure/cures.h"

#include <array>

#include "cure/client_damage.h"
#include "diagnose/text/path_shapes.h"
#include "env/places/locations.h"

namespace rpathfix::cure {

// Each is in sources/, and is declared nowhere else.
namespace sources {
using Source = void(const diagnose::Finding& chief, Proof& proof);
Source same_builds, history, this_disk, requirements, channels, one_channel, table, conda_builds, edits, settings,
    quarantine, other_installers, last_resorts, one_runtime, packers;
}  // namespace sources

namespace {

/// Among cures that are equally well known, an earlier source's comes first.
constexpr std::array sources_for_disk = {sources::same_builds,  sources::history,  sources::this_disk,
                                         sources::requirements, sources::channels, sources::one_runtime};
constexpr std::array sources_for_both = {sources::settings, sources::table, sources::conda_builds, sources::edits,
                                         sources::quarantine};

void offer_for_both(const diagnose::Finding& chief, const Words& advice, Proof& proof) {
  // Whatever made libpython findable would turn the error into a crash.
  if (chief.evidence.duplicated == diagnose::Runtime::python) {
    proof.offer({"build the module with -undefined dynamic_lookup, and do not link libpython"});
  } else {
    for (sources::Source* source : sources_for_both) source(chief, proof);
  }
  for (const std::string& by_hand : advice) proof.offer({by_hand});
  sources::other_installers(chief, proof);
  sources::packers(chief, proof);
}

/// The disk never takes away a cure that the text alone would give, unless it refutes it.
void offer_as_from_text(const diagnose::Finding& chief, Proof& proof) {
  const diagnose::TextFinding found = diagnose::read_text(diagnose::loader_error_of(chief)).front();
  const bool has_any = !proof.is_empty();
  sources::table(found.finding, proof);
  if (!chief.packages.at_fault.faulty_builds.is_of_version) sources::other_installers(found.finding, proof);
  for (const std::string& by_hand : has_any ? Words() : found.description.advice) proof.offer({by_hand});
}

}  // namespace

Cures cures_for(PackageSimulator& simulator, const std::vector<diagnose::Finding>& findings, const Words& advice,
                const repair::Fixability& fixability, const Options& options, bool is_one_of_many) {
  Proof proof(simulator, findings, options, !is_one_of_many);
  const diagnose::Finding& chief = findings.front();
  const bool may_change_packages = chief.evidence.duplicated != diagnose::Runtime::python;
  for (sources::Source* source : sources_for_disk) {
    if (may_change_packages) source(chief, proof);
  }
  offer_for_both(chief, advice, proof);
  for (sources::Source* source : {sources::one_channel, sources::last_resorts}) {
    if (may_change_packages) source(chief, proof);
  }
  const bool is_settled = proof.has_sound_cure() || fixability.fix == repair::Fixability::Fix::safe;
  if (simulator.diagnosis().from_paste && !chief.faults.empty() && !is_settled && may_change_packages)
    offer_as_from_text(chief, proof);
  return std::move(proof).finished(fixability);
}

Cures cures_for(const diagnose::TextFinding& found, const scan::Machine& machine) {
  const std::string& prefix = found.prefix;
  // In the root of an installation, what fails may be a part of conda.
  const ClientDamage damage = env::root_of(prefix) == prefix ? damage_from(found.files) : ClientDamage::none;
  const fs::Resolved& real = machine.disk().resolve(prefix);
  const env::Environment& environment = machine.environment(real.is_folder() ? real.path : "/");
  std::optional<installers::Site> site;
  if (real.is_folder() && environment.kind() == env::Kind::conda) {
    site.emplace(environment, machine.variables(), damage);
  } else {
    site.emplace(environment, diagnose::is_shortened(prefix + "/") ? "" : prefix, diagnose::client_by_shape(prefix),
                 damage);
  }
  Proof proof(*site, machine);
  for (const std::string& by_hand : found.on_that_mac) proof.offer({.purpose = by_hand, .kind = Cure::Kind::repair});
  offer_for_both(found.finding, found.description.advice, proof);
  return std::move(proof).finished({});
}

}  // namespace rpathfix::cure
