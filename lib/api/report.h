#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/access.h"
#include "diagnose/diagnosis.h"
#include "fs/recording_view.h"
#include "fs/sysroot.h"
#include "paste/loader_error.h"
#include "rpathfix/options.h"
#include "rpathfix/report.h"

namespace rpathfix {

struct Report::Data {
  std::vector<Finding> findings;
  std::vector<LoaderError> errors;
  std::vector<std::string> notes;
  std::vector<Repair> interrupted;
  std::vector<std::string> frozen;
  std::vector<CheckedEnvironment> envs;
  std::string subject;
  std::string macos;
  std::string home;
  std::size_t checked = 0;
  std::size_t ignored = 0;

  /// What was asked, so that another Inspector can ask it again. The options are those of the one that made it.
  std::shared_ptr<const Options> options;
  std::string named_prefix;
  std::optional<paste::Paste> paste;

  /// What a plan starts from.
  fs::Sysroot sysroot;
  std::shared_ptr<const fs::RecordingView> view;
  std::shared_ptr<const Options> simulated;  ///< With the macOS that a text has chosen. Printed commands repeat them.
  std::vector<diagnose::Diagnosis> diagnoses;
  std::vector<Finding> beyond_repair;  ///< Those that are of no file on this disk: from a text, or of a package.
};

namespace api {

class Session;

Report report_of(const Session& session, std::vector<diagnose::Diagnosis> diagnoses);

/// Lists it, once its findings are in the data.
void add_environment(detail::Access::DataOf<Report>& data, const scan::ActivatedEnv& env, std::size_t checked);

/// Inspector::explain().
Report explanation_of(const Session& session, paste::Paste paste);

}  // namespace api
}  // namespace rpathfix
