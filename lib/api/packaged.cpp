#include "api/packaged.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "api/access.h"
#include "api/finding.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "dyld/profile.h"
#include "package/archive_format.h"
#include "report/packaged_findings.h"
#include "scan/packaged/users_mac.h"

namespace rpathfix::api {
namespace {

using ReportData = detail::Access::DataOf<Report>;

std::vector<package::Unpacked> unpack_all(const Session& session, const std::vector<std::string>& archives) {
  const auto store = std::make_shared<fs::TemporaryFile>(session.options().jobs);
  std::vector<package::Unpacked> all;
  for (const std::string& operand : archives) {
    const std::string path = session.absolute(operand);
    if (std::ranges::count(all, path, &package::Unpacked::path) > 0) continue;
    const auto progress = [&] { session.machine().report_progress("unpacking", all.size(), archives.size()); };
    all.push_back(package::unpack(*session.disk().content(path), path, store, progress));
  }
  return all;
}

void add_packaged(ReportData& data, const scan::ActivatedEnv& env, const report::PackagedFindings& judged,
                  const std::string& archive) {
  const std::vector<Finding> findings = findings_of(env, judged.findings, archive);
  append(data.findings, findings);
  append(data.beyond_repair, findings);
  append(data.notes, judged.notes);
}

}  // namespace

bool is_archive(const Session& session, const std::string& operand) {
  const std::string path = session.absolute(operand);
  if (!session.disk().resolve(path).is_file()) return false;
  if (package::format_in_name(path)) return true;
  const auto content = session.disk().open(path);
  return content && package::format_in_content(*content.value);
}

Report with_archives(const Session& session, const Report& report, const std::vector<std::string>& archives) {
  if (session.options().all_envs) fail(errc::bad_option, "an archive is checked alone, or in one environment");
  const std::string& prefix = session.envs().named_prefix();
  const scan::ActivatedEnvPtr env = prefix.empty() ? nullptr : session.envs().at(prefix);
  const std::vector<package::Unpacked> all = unpack_all(session, archives);

  ReportData data = detail::Access::data(report);
  // A package is for other Macs than the one that checks it.
  scan::Setup setup = session.machine().setup();
  if (session.options().macos.empty()) setup.dyld.macos = std::max(setup.dyld.macos, dyld::Profile::newest());
  if (data.diagnoses.empty()) data.macos = setup.dyld.macos.str();
  const std::shared_ptr<const scan::Machine> machine = session.machine().with_setup(std::move(setup));
  std::vector<std::string> subjects;
  if (!data.diagnoses.empty()) subjects.push_back(data.subject);
  std::vector<std::string> without_code;
  for (const package::Unpacked& archive : all) {
    const std::string& name = subjects.emplace_back(path::leaf(archive.path));
    if (archive.platform.is_for_other_system) {
      data.notes.push_back(
          fmt::format("{} is for {}. rpathfix judges only what is for macOS.", name, archive.platform.name));
      continue;
    }
    const std::vector<scan::ActivatedEnvPtr> envs =
        scan::on_users_macs(*machine, env.get(), archive, package::required_among(all, archive));
    const report::PackagedFindings judged = report::packaged_findings(envs);
    add_packaged(data, *envs.front(), judged, archive.path);
    data.checked += judged.checked;
    data.ignored += judged.ignored;
    if (judged.checked == 0) without_code.push_back(name);
  }
  if (data.checked > 0 && !without_code.empty())
    data.notes.push_back(fmt::format("There is no Mach-O file to load in {}.", text::listed(without_code)));
  data.subject = text::listed(subjects);
  return detail::Access::make<Report>(std::move(data));
}

Report with_users_mac(const Report& report) {
  ReportData data = detail::Access::data(report);
  for (const diagnose::Diagnosis& diagnosis : data.diagnoses) {
    std::vector<std::string> files;
    for (const scan::Root& root : diagnosis.roots) {
      if (diagnosis.env->holds(root.path) && diagnosis.env->disk().resolve(root.path)) files.push_back(root.path);
    }
    const std::vector<scan::ActivatedEnvPtr> envs = scan::on_users_macs(*diagnosis.env, std::move(files));
    const report::PackagedFindings judged = report::packaged_findings(envs, &diagnosis);
    add_packaged(data, *envs.front(), judged, "");
    data.ignored = std::max(data.ignored, judged.ignored);
  }
  return detail::Access::make<Report>(std::move(data));
}

}  // namespace rpathfix::api
