#include "api/preview.h"

#include <algorithm>

#include "api/access.h"
#include "api/finding.h"
#include "api/session.h"
#include "report/preview.h"

namespace rpathfix {

struct PackageChange::Data {
  report::PlannedChange planned;
  env::Package before = planned.change.before.value_or(env::Package());
  env::Package after = planned.change.after.value_or(env::Package());
};

const std::string& PackageChange::name() const { return data_->planned.change.name(); }
const std::string& PackageChange::old_version() const { return data_->before.version; }
const std::string& PackageChange::old_build() const { return data_->before.build; }
const std::string& PackageChange::old_channel() const { return data_->before.channel; }
const std::string& PackageChange::new_version() const { return data_->after.version; }
const std::string& PackageChange::new_build() const { return data_->after.build; }
const std::string& PackageChange::new_channel() const { return data_->after.channel; }
bool PackageChange::requested() const { return data_->planned.is_requested; }

struct Preview::Data {
  std::string prefix;
  std::vector<PackageChange> changes;
  std::vector<Finding> findings;
  std::vector<Finding> mended;
  cure::Ids mended_requests;
  std::vector<std::string> unseen;
  installers::Steps way_back;
  std::vector<std::string> notes;
};

const std::string& Preview::prefix() const { return data_->prefix; }
const std::vector<PackageChange>& Preview::changes() const { return data_->changes; }
const std::vector<Finding>& Preview::findings() const { return data_->findings; }
bool Preview::broken() const { return api::has_errors(data_->findings); }
const std::vector<Finding>& Preview::mended() const { return data_->mended; }
const std::vector<std::string>& Preview::unseen() const { return data_->unseen; }
const std::vector<std::vector<std::string>>& Preview::way_back() const { return data_->way_back; }
const std::vector<std::string>& Preview::notes() const { return data_->notes; }

bool Preview::mends(const Finding& finding) const {
  const cure::Ids& requests = api::requests_of(finding);
  return finding.prefix() == prefix() && !requests.empty() && std::ranges::includes(data_->mended_requests, requests);
}

namespace api {

std::vector<PackageChange> package_changes_of(const std::vector<report::PlannedChange>& changes) {
  std::vector<PackageChange> handles;
  handles.reserve(changes.size());
  for (const report::PlannedChange& planned : changes)
    handles.push_back(detail::Access::make<PackageChange>({planned}));
  return handles;
}

std::vector<env::BuildChange> changes_of(const Preview& preview) {
  std::vector<env::BuildChange> changes;
  for (const PackageChange& change : preview.changes()) changes.push_back(detail::Access::data(change).planned.change);
  return changes;
}

Preview preview_of(const Session& session, const std::vector<package::ClientPlan>& plans) {
  const report::Preview preview = report::preview(session.envs(), plans);
  detail::Access::DataOf<Preview> data{.prefix = preview.before ? preview.before->prefix() : "",
                                       .changes = package_changes_of(preview.changes),
                                       .mended_requests = preview.mended_requests,
                                       .unseen = preview.unseen,
                                       .way_back = preview.way_back,
                                       .notes = preview.notes};
  if (preview.after) {
    data.findings = findings_of(*preview.after, preview.findings);
    data.mended = findings_of(*preview.before, preview.mended);
  }
  return detail::Access::make<Preview>(std::move(data));
}

}  // namespace api

}  // namespace rpathfix
