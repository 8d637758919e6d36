// `check` sorts its operands into what is judged on this Mac, and what is judged as on a user's: archives, all paths
// with `standalone`, and apps, which are judged both ways.

#include "api/packaged.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/access.h"
#include "api/archives.h"
#include "api/finding.h"
#include "api/operands.h"
#include "api/report.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "report/packaged_findings.h"
#include "scan/packaged/shipment.h"
#include "scan/packaged/users_mac.h"

namespace rpathfix::api {
namespace {

using ReportData = detail::Access::DataOf<Report>;
using Scopes = std::vector<std::pair<scan::ActivatedEnvPtr, scan::Scope>>;
using Paths = std::vector<std::string>;

/// Returns how many files were checked.
std::size_t add_packaged(ReportData& data, report::PackagedReport report, const std::string& archive) {
  const report::PackagedFindings judged = std::move(report).result();
  const std::vector<Finding> findings = findings_of(*judged.envs.front(), judged.findings, archive);
  append(data.findings, findings);
  append(data.beyond_repair, findings);
  append(data.notes, judged.notes);
  data.ignored += judged.ignored;
  return judged.checked;
}

/// What the report has told of an app is that it loads here, as its program's first architecture.
void add_other_macs(const Session& session, const std::string& app, ReportData& data) {
  report::PackagedReport report(session.machine(), app, session.options().sysroot);
  for (const diagnose::Diagnosis& diagnosis : data.diagnoses) report.leave_out(diagnosis);
  const macho::Slice* here = session.machine().slice(session.machine().app(app).program, session.options().arch);
  const std::shared_ptr<const scan::Machine> machine = machine_for_shipping(session);
  const std::vector<scan::ActivatedEnvPtr> on_this_mac = scan::shipment_in(machine, app);
  const std::vector<scan::ActivatedEnvPtr> on_others =
      scan::shipment_in(scan::users_mac(*machine, session.view(), {app}), app);
  for (std::size_t i = 0; i < on_others.size(); ++i) {
    const bool is_told = here == nullptr || here->arch == on_others[i]->settings().arch;
    if (!is_told && i < on_this_mac.size()) report.judge_errors(on_this_mac[i]);
    report.judge(on_others[i], true);
  }
  const std::size_t ignored = data.ignored;
  add_packaged(data, std::move(report), "");
  data.ignored = std::max(ignored, data.ignored - ignored);
}

void add_standalone(const Session& session, const Paths& operands, ReportData& data) {
  Paths paths;
  for (const std::string& operand : operands) {
    const fs::Resolved& real = session.disk().resolve(session.absolute(operand));
    if (!real) fail(errc::not_found, "{} is not there", operand);
    if (std::ranges::count(paths, real.path) == 0) paths.push_back(real.path);
  }
  const std::shared_ptr<const scan::Machine> mac =
      scan::users_mac(*machine_for_shipping(session), session.view(), paths);
  for (const std::string& path : paths) {
    report::PackagedReport report(session.machine(), path, session.options().sysroot);
    for (const scan::ActivatedEnvPtr& env : scan::shipment_in(mac, path)) report.judge(env);
    data.checked += add_packaged(data, std::move(report), "");
  }
}

/// `named` is what else was asked about in `env`, or null.
void add_archives(const Session& session, const std::vector<package::Unpacked>& all, const scan::ActivatedEnvPtr& env,
                  const scan::Scope* named, ReportData& data) {
  const std::shared_ptr<const scan::Machine> machine = machine_for_shipping(session);
  Paths without_code;
  for (const package::Unpacked& archive : all) {
    const std::string name(path::leaf(archive.path));
    if (archive.platform.is_for_other_system) {
      data.notes.push_back(
          fmt::format("{} is for {}. rpathfix judges only what is for macOS.", name, archive.platform.name));
      continue;
    }
    const std::vector<const package::Unpacked*> required = package::required_among(all, archive);
    report::PackagedReport report(session.machine(), archive.path);
    for (const scan::ActivatedEnvPtr& mac : scan::on_users_macs(*machine, env.get(), archive, required))
      report.judge(mac);
    if (env != nullptr && !archive.is_plain) report.judge_installed(env, archive, required, named);
    const std::size_t checked = add_packaged(data, std::move(report), archive.path);
    data.checked += checked;
    if (checked == 0) without_code.push_back(name);
  }
  if (data.checked > 0 && !without_code.empty())
    data.notes.push_back(fmt::format("There is no Mach-O file to load in {}.", text::listed(without_code)));
}

/// The named environment, or else the one that the other operands are part of.
scan::ActivatedEnvPtr env_for_packages(const Session& session, const Scopes& scopes) {
  if (!session.envs().named_prefix().empty()) return session.envs().at(session.envs().named_prefix());
  if (scopes.size() != 1) return nullptr;
  const scan::ActivatedEnvPtr& env = scopes.front().first;
  const auto is_held = [&](const std::string& path) { return env->holds(session.disk().resolve(path).path); };
  return std::ranges::all_of(scopes.front().second.paths, is_held) ? env : nullptr;
}

}  // namespace

Report check_operands(const Session& session, const std::vector<std::string>& operands) {
  const bool is_standalone = session.options().standalone;
  if (is_standalone && operands.empty()) fail(errc::bad_option, "give the app, folder or file that is to stand alone");
  Paths archives;
  Paths others;
  for (const std::string& operand : operands) (is_archive(session, operand) ? archives : others).push_back(operand);
  if (session.chooses_several() && (is_standalone || !archives.empty()))
    fail(errc::bad_option, "what is shipped is checked alone, or in one environment");
  const Scopes scopes = is_standalone || (others.empty() && !archives.empty()) ? Scopes() : scopes_of(session, others);
  const std::vector<package::Unpacked> unpacked = unpack_all(session, archives);
  const bool has_package = std::ranges::any_of(
      unpacked, [](const package::Unpacked& one) { return !one.is_plain && !one.platform.is_for_other_system; });
  const scan::ActivatedEnvPtr env = has_package && !is_standalone ? env_for_packages(session, scopes) : nullptr;

  const scan::Scope* named = nullptr;
  std::vector<diagnose::Diagnosis> diagnoses;
  for (const auto& [home, scope] : scopes) {
    if (home == env) {
      named = &scope;
    } else {
      diagnoses.push_back(diagnose::diagnose(home, scope));
    }
  }
  ReportData data = detail::Access::data(report_of(session, std::move(diagnoses)));
  if (data.diagnoses.empty()) data.macos = machine_for_shipping(session)->setup().dyld.macos.str();
  for (const std::string& operand : is_standalone ? Paths() : others) {
    const std::string& real = session.disk().resolve(session.absolute(operand)).path;
    if (env::is_app(session.disk(), real)) add_other_macs(session, real, data);
  }
  if (is_standalone) add_standalone(session, others, data);
  const std::size_t checked_elsewhere = data.checked;
  add_archives(session, unpacked, env, named, data);
  if (env != nullptr) add_environment(data, *env, data.checked - checked_elsewhere);
  if (is_standalone || !archives.empty()) {
    for (const package::Unpacked& archive : unpacked) others.emplace_back(path::leaf(archive.path));
    data.subject = text::listed(others);
  }
  return detail::Access::make<Report>(std::move(data));
}

Report with_users_mac(const Report& report) {
  ReportData data = detail::Access::data(report);
  const std::size_t ignored = data.ignored;
  for (const diagnose::Diagnosis& diagnosis : data.diagnoses) {
    Paths files;
    for (const scan::Root& root : diagnosis.roots) {
      if (diagnosis.env->holds(root.path) && diagnosis.env->disk().resolve(root.path)) files.push_back(root.path);
    }
    report::PackagedReport judged(diagnosis.env->machine(), "");
    judged.leave_out(diagnosis);
    for (const scan::ActivatedEnvPtr& env : scan::on_users_macs(*diagnosis.env, std::move(files)))
      judged.judge(env, true);
    add_packaged(data, std::move(judged), "");
  }
  // Both judgements have left out the same ones.
  data.ignored = std::max(ignored, data.ignored - ignored);
  return detail::Access::make<Report>(std::move(data));
}

}  // namespace rpathfix::api
