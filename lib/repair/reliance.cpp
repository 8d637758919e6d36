#include "repair/reliance.h"

#include <set>

#include "base/fail.h"
#include "base/path.h"
#include "env/places/area.h"
#include "scan/survey.h"

namespace rpathfix::repair {
namespace {

std::set<std::string> folders_searched(const std::vector<diagnose::Diagnosis>& diagnoses) {
  std::set<std::string> folders;
  for (const diagnose::Diagnosis& diagnosis : diagnoses) {
    const auto note = [&](const scan::Root& root, const dyld::Trace& trace) {
      folders.merge(folders_touched(diagnosis.env->disk(), root, trace));
      for (const dyld::LoadedImage& image : trace.images) folders.emplace(path::parent(image.path));
    };
    scan::survey(*diagnosis.env, diagnosis.scope, note);
    if (!diagnosis.scope.whole() && !diagnosis.scope.files_alone) scan::survey(*diagnosis.env, {}, note);
  }
  return folders;
}

void confirm_for(const fs::RecordingView& view, const std::vector<diagnose::Diagnosis>& diagnoses,
                 std::set<std::string> prefixes) {
  const std::vector<std::string> changed = view.changed_paths();
  if (changed.empty() || diagnoses.empty()) return;
  for (const diagnose::Diagnosis& diagnosis : diagnoses) prefixes.insert(diagnosis.env->prefix());
  for (const std::string& file : changed) {
    for (const std::string& prefix : prefixes) {
      const env::Area area = env::area_of(diagnoses.front().env->disk(), prefix, file);
      if (env::belongs_to_prefix(area) || area == env::Area::records) fail_as_changed(file);
    }
  }
  // Simulating again is the price of a change, and not of every plan.
  const std::set<std::string> folders = folders_searched(diagnoses);
  for (const std::string& file : changed) {
    if (folders.contains(std::string(path::parent(file)))) fail_as_changed(file);
  }
}

}  // namespace

void confirm_unchanged(const fs::RecordingView& view, const std::vector<diagnose::Diagnosis>& diagnoses) {
  confirm_for(view, diagnoses, {});
}

void confirm_unchanged(const fs::RecordingView& view, const Plan& plan) {
  std::vector<diagnose::Diagnosis> diagnoses;
  std::set<std::string> dependants;
  for (const Plan::Part& part : plan.parts) {
    diagnoses.insert(diagnoses.end(), {part.diagnosis, part.remaining});
    dependants.insert(part.dependants.begin(), part.dependants.end());
  }
  confirm_for(view, diagnoses, std::move(dependants));
}

}  // namespace rpathfix::repair
