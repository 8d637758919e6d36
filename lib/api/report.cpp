#include "api/report.h"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "api/access.h"
#include "api/finding.h"
#include "api/repair.h"
#include "api/session.h"
#include "api/trace.h"
#include "base/lists.h"
#include "base/text.h"
#include "dyld/profile.h"
#include "explain/explanation.h"
#include "journal/transaction.h"

namespace rpathfix {

struct LoaderError::Data {
  std::string kind;
  paste::LoaderError parsed;
  std::vector<Attempt> tried;
};

const std::string& LoaderError::kind() const { return data_->kind; }
const std::string& LoaderError::library() const { return data_->parsed.library; }
const std::string& LoaderError::symbol() const { return data_->parsed.symbol; }
const std::string& LoaderError::referenced_from() const { return data_->parsed.referenced_from; }
const std::string& LoaderError::expected_in() const { return data_->parsed.expected_in; }
const std::string& LoaderError::dlopen() const { return data_->parsed.dlopen; }
const std::vector<Attempt>& LoaderError::tried() const { return data_->tried; }

struct CheckedEnvironment::Data {
  std::string prefix;
  std::string name;
  bool broken = false;
  std::string python;
  std::string arch;
  std::size_t checked = 0;
};

const std::string& CheckedEnvironment::prefix() const { return data_->prefix; }
const std::string& CheckedEnvironment::name() const { return data_->name; }
bool CheckedEnvironment::broken() const { return data_->broken; }
const std::string& CheckedEnvironment::python() const { return data_->python; }
const std::string& CheckedEnvironment::arch() const { return data_->arch; }
std::size_t CheckedEnvironment::checked() const { return data_->checked; }

const std::vector<CheckedEnvironment>& Report::envs() const { return data_->envs; }
const std::vector<Finding>& Report::findings() const { return data_->findings; }
bool Report::broken() const { return api::has_errors(data_->findings); }
const std::vector<LoaderError>& Report::errors() const { return data_->errors; }
const std::vector<std::string>& Report::notes() const { return data_->notes; }
const std::vector<Repair>& Report::interrupted() const { return data_->interrupted; }
const std::vector<std::string>& Report::frozen() const { return data_->frozen; }
const std::string& Report::subject() const { return data_->subject; }
const std::string& Report::macos() const { return data_->macos; }
const std::string& Report::home() const { return data_->home; }
std::size_t Report::checked() const { return data_->checked; }
std::size_t Report::ignored() const { return data_->ignored; }

namespace api {
namespace {

using detail::Access;
using diagnose::Diagnosis;

std::string subject_of(const std::vector<Diagnosis>& diagnoses) {
  if (diagnoses.size() != 1) return text::count(diagnoses.size(), "environment");
  const scan::ActivatedEnv& env = *diagnoses.front().env;
  std::vector<std::string> operands = diagnoses.front().scope.names;
  append(operands, diagnoses.front().scope.paths);
  return operands.empty() ? fmt::format("{} ({})", env.environment().name(), env.prefix()) : text::listed(operands);
}

Access::DataOf<Report> report_data(const Session& session, std::vector<Diagnosis> diagnoses) {
  Access::DataOf<Report> data{.macos = session.machine().setup().dyld.macos.str(),
                              .home = value_of(session.machine().variables(), "HOME"),
                              .options = session.shared_options(),
                              .named_prefix = session.envs().named_prefix(),
                              .sysroot = session.sysroot(),
                              .view = session.view(),
                              .simulated = session.shared_options()};
  if (const Version newest = dyld::Profile::newest(); session.machine().setup().dyld.macos.first() > newest.first()) {
    data.notes.push_back(fmt::format(
        "macOS {} is later than any that this rpathfix knows, and may refuse more. The rules of macOS {} were used.",
        data.macos, newest.str()));
  }
  for (const Diagnosis& diagnosis : diagnoses) {
    append(data.findings, findings_of(diagnosis, *data.simulated));
    append(data.notes, diagnose::notes_on(diagnosis));
    data.checked += diagnosis.roots.size();
    data.ignored += diagnosis.ignored;
    const std::string& prefix = diagnosis.env->prefix();
    if (diagnosis.env->environment().frozen()) data.frozen.push_back(prefix);
    const std::optional<journal::Receipt> receipt = journal::interrupted(session.disk(), prefix);
    if (receipt && !journal::is_client_running({.sysroot = session.sysroot(), .prefix = prefix})) {
      data.interrupted.push_back(repair_of(*receipt));
    }
  }
  for (const Diagnosis& diagnosis : diagnoses) add_environment(data, *diagnosis.env, diagnosis.roots.size());
  data.diagnoses = std::move(diagnoses);
  return data;
}

std::string arch_of(const scan::ActivatedEnv& env) {
  if (const macho::Slice* python = env.machine().slice(env.environment().python(), env.settings().arch))
    return python->arch;
  const std::string subdir = env.environment().packages().subdir();
  return subdir == "osx-arm64" ? "arm64" : subdir == "osx-64" ? "x86_64" : "";
}

LoaderError loader_error_of(paste::LoaderError parsed) {
  std::vector<Attempt> tried;
  for (paste::Tried& entry : std::exchange(parsed.tried, {})) {
    tried.push_back(pasted_attempt(std::move(entry.path), std::move(entry.reason)));
  }
  const std::string kind(paste::name_of(parsed.kind));
  return Access::make<LoaderError>({.kind = kind, .parsed = std::move(parsed), .tried = std::move(tried)});
}

}  // namespace

void add_environment(Access::DataOf<Report>& data, const scan::ActivatedEnv& env, std::size_t checked) {
  if (env.loose() || std::ranges::count(data.envs, env.prefix(), &CheckedEnvironment::prefix) > 0) return;
  const auto is_its_error = [&](const Finding& one) {
    return one.prefix() == env.prefix() && one.severity() == "error";
  };
  data.envs.push_back(Access::make<CheckedEnvironment>({env.prefix(), env.environment().name(),
                                                        std::ranges::any_of(data.findings, is_its_error),
                                                        env.environment().python_version(), arch_of(env), checked}));
}

Report report_of(const Session& session, std::vector<Diagnosis> diagnoses) {
  Access::DataOf<Report> data = report_data(session, std::move(diagnoses));
  data.subject = subject_of(data.diagnoses);
  return Access::make<Report>(std::move(data));
}

Report explanation_of(const Session& session, paste::Paste paste) {
  std::optional<Session> older;
  const std::optional<Version> release = explain::earlier_release_in(paste, session.machine().setup().dyld);
  if (release && session.options().macos.empty()) {
    Options options = session.options();
    options.macos = release->str();
    older.emplace(options);
  }
  const Session& chosen = older ? *older : session;
  explain::Explanation explanation = explain::explain(chosen.envs(), paste);

  Access::DataOf<Report> data = report_data(chosen, std::move(explanation.diagnoses));
  data.options = session.shared_options();
  data.paste = paste;
  for (const diagnose::TextFinding& found : explanation.text_only)
    data.beyond_repair.push_back(finding_of(found, chosen.machine()));
  append(data.findings, data.beyond_repair);
  data.notes.insert(data.notes.begin(), explanation.notes.begin(), explanation.notes.end());
  for (paste::LoaderError& error : paste.errors) data.errors.push_back(loader_error_of(std::move(error)));
  return Access::make<Report>(std::move(data));
}

}  // namespace api
}  // namespace rpathfix
