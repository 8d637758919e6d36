#include "api/foreign_report.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <boost/filesystem/operations.hpp>

#include "api/access.h"
#include "api/report.h"
#include "base/fail.h"
#include "base/lists.h"
#include "repair/reliance.h"

namespace rpathfix::api {
namespace {

/// A report's paths mean something only on its own disk, and what its user ignored was never shown.
Options options_for_report(Options ours, const Options& theirs) {
  if (ours.sysroot.empty()) ours.sysroot = theirs.sysroot;
  boost::system::error_code absent;
  if (ours.sysroot != theirs.sysroot && !boost::filesystem::equivalent(ours.sysroot, theirs.sysroot, absent)) {
    fail(errc::bad_option, "the report is not of the sysroot {}", ours.sysroot);
  }
  append(ours.ignore, theirs.ignore);
  return ours;
}

void confirm_environment(const std::string& named_prefix, const std::vector<diagnose::Diagnosis>& diagnoses) {
  const auto is_named = [&](const diagnose::Diagnosis& diagnosis) { return diagnosis.env->prefix() == named_prefix; };
  if (named_prefix.empty() || diagnoses.empty() || std::ranges::any_of(diagnoses, is_named)) return;
  fail(errc::bad_option, "the report is of {}, and not of {}", diagnoses.front().env->prefix(), named_prefix);
}

}  // namespace

Report as_seen_by(const Session& session, const Report& report) {
  const auto& source = detail::Access::data(report);
  if (source.options == session.shared_options()) return report;
  Options options = options_for_report(session.options(), *source.options);
  if (session.envs().named_prefix() != source.named_prefix) {
    confirm_environment(session.envs().named_prefix(), source.diagnoses);
  }
  if (session.chooses_several() && !options.all_envs) {
    const std::vector<std::string> chosen = session.chosen_prefixes();
    for (const diagnose::Diagnosis& diagnosis : source.diagnoses) {
      if (!std::ranges::binary_search(chosen, diagnosis.env->prefix()))
        fail(errc::bad_option, "the report is of {}, which is not one of those chosen", diagnosis.env->prefix());
    }
  }
  repair::confirm_unchanged(*source.view, source.diagnoses);
  if (session.envs().named_prefix().empty() && !session.chooses_several() && source.paste) {
    options.prefix = source.named_prefix;
  }
  const Session planning(options);
  if (source.paste) return explanation_of(planning, *source.paste);

  std::vector<diagnose::Diagnosis> diagnoses;
  for (const diagnose::Diagnosis& diagnosis : source.diagnoses) {
    const auto env = std::make_shared<scan::ActivatedEnv>(planning.shared_machine(), diagnosis.env->prefix(),
                                                          diagnosis.env->subject());
    diagnoses.push_back(diagnose::diagnose(env, diagnosis.scope));
  }
  auto data = detail::Access::data(report_of(planning, std::move(diagnoses)));
  data.beyond_repair = source.beyond_repair;
  return detail::Access::make<Report>(std::move(data));
}

}  // namespace rpathfix::api
