#include "cure/edit_cures.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "diagnose/rule.h"
#include "dyld/search/shared_cache.h"
#include "env/places/other_installers.h"
#include "repair/fitness.h"
#include "scan/providers.h"
#include "scan/relocation.h"

namespace rpathfix::cure {
namespace {

/// Whether `fix` writes to the file, in this environment or in the one that holds it.
bool is_for_fix(const CureList& cures, const std::string& file) {
  if (!cures.fix_meets_them()) return false;
  const scan::ActivatedEnv& env = cures.env();
  const Environment* home = env.machine().environment_holding(file);
  return home != nullptr ? home->kind() != env::Kind::python : env.holds(file) && env.may_be_repaired();
}

bool may_edit(const scan::ActivatedEnv& env, const std::string& file) {
  const Environment* home = env.machine().environment_holding(file);
  return env.machine().file(file) != nullptr && !env::is_in_package_cache(env.disk(), file) &&
         (home == nullptr || !home->frozen());
}

/// The library to which this request can be led, or "".
std::string library_for(const CureList& cures, const scan::Fault& fault) {
  const scan::ActivatedEnv& env = cures.env();
  if (!is_for_fix(cures, fault.requester)) {
    for (std::string& library : scan::same_name_libraries(env, fault)) {
      if (repair::fit_of(env, library, {&fault}) != repair::Fit::unfit) return std::move(library);
    }
    return repair::fitting_outside(env, fault);
  }
  // A conda environment is better served by a package, which stays with it.
  const bool has_better_way = env.environment().venv() || cures.chief().packages.supplier;
  return has_better_way || cures.chief().packages.copy_outside.empty() ? "" : repair::fitting_outside(env, fault);
}

/// An rpath also serves the library's own needs. It is kept for a file's own libraries, since a shared folder would
/// answer other searches too.
Words edit_leading_to(const scan::Fault& fault, const std::string& library) {
  const std::string folder(path::parent(library));
  const bool is_shared = dyld::is_system_path(library) || folder == "/usr/local/lib" ||
                         env::installer_of(library).kind != env::OtherInstaller::Kind::unknown;
  if (is_shared || fault.load_path != path::join("@rpath", path::leaf(library)))
    return {"-change", fault.load_path, library};
  return {"-add_rpath", scan::from_loader(folder, fault.requester)};
}

void lead_to_library(CureList& cures) {
  constexpr std::size_t most_files = 8;
  std::map<std::string, std::set<Words>> edits;
  for (const scan::Fault& fault : cures.chief().faults) {
    if (fault.is_symbol() || !may_edit(cures.env(), fault.requester)) return;
    const std::string library = library_for(cures, fault);
    if (library.empty()) return;
    edits[fault.requester].insert(edit_leading_to(fault, library));
    if (edits.size() > most_files) return;
  }
  Steps steps;
  for (const auto& [file, its_edits] : edits) {
    Words arguments;
    for (const Words& one : its_edits) append(arguments, one);
    steps.push_back(cures.edit_command(std::move(arguments), {file}));
  }
  cures.add({"lead the search to the library (an edit, which cannot be undone)", std::move(steps)});
}

void mend_file(CureList& cures) {
  const diagnose::Finding& finding = cures.chief();
  const std::string file = finding.path();
  const auto is_left_alone = [&](const std::string& one) {
    return is_for_fix(cures, one) || !may_edit(cures.env(), one);
  };
  if (is_left_alone(file)) return;
  // `edit` changes all of its files or none, so one that it refuses would stop the others.
  std::vector<std::string> files = finding.paths;
  std::erase_if(files, is_left_alone);
  if (finding.evidence.outcome == dyld::Outcome::bad_signature) {
    cures.add({"sign it again, if you trust its content", {cures.edit_command({"--sign"}, files)}});
    return;
  }
  if (finding.evidence.outcome == dyld::Outcome::zero_fill_offset) {
    cures.add({"clear the offset, which nothing uses (an edit, which cannot be undone)",
               {cures.edit_command({"--clear-zero-fill"}, files)}});
    return;
  }
  // One -delete_rpath takes the first copy from every slice, so it is right only if they all agree.
  const std::vector<macho::Slice>& slices = cures.env().machine().file(file)->image().slices;
  const auto is_alike = [&](const macho::Slice& slice) { return slice.rpaths == slices.front().rpaths; };
  if (slices.empty() || !std::ranges::all_of(slices, is_alike)) return;
  Words arguments;
  const std::vector<std::string>& rpaths = slices.front().rpaths;
  for (auto rpath = rpaths.begin(); rpath != rpaths.end(); ++rpath) {
    if (std::find(rpaths.begin(), rpath, *rpath) != rpath) append(arguments, {"-delete_rpath", *rpath});
  }
  if (!arguments.empty()) cures.add({"drop the duplicate", {cures.edit_command(std::move(arguments), {file})}});
}

}  // namespace

void add_edit_cures(CureList& cures) {
  const std::optional<dyld::Outcome> outcome = cures.chief().evidence.outcome;
  if (dyld::is_cured_by_edit(outcome)) {
    mend_file(cures);
  } else if (cures.chief().rule->beyond_repair.empty() && outcome != dyld::Outcome::quarantined &&
             !cures.chief().faults.empty()) {
    lead_to_library(cures);
  }
}

}  // namespace rpathfix::cure
