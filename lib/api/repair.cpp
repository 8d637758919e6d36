#include "api/repair.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "api/access.h"
#include "api/session.h"
#include "base/fail.h"
#include "cure/exact_steps.h"
#include "journal/transaction.h"
#include "repair/apply.h"

namespace rpathfix {

struct Change::Data {
  std::string path;
  std::string kind;
  std::string description;
  bool skipped = false;
};

const std::string& Change::path() const { return data_->path; }
const std::string& Change::kind() const { return data_->kind; }
const std::string& Change::description() const { return data_->description; }
bool Change::skipped() const { return data_->skipped; }

struct Repair::Data {
  std::string id;
  std::string prefix;
  std::string time;
  std::string state;
  std::vector<Change> changes;
  std::string problem;
  installers::Steps way_back;
};

const std::string& Repair::id() const { return data_->id; }
const std::string& Repair::prefix() const { return data_->prefix; }
const std::string& Repair::time() const { return data_->time; }
const std::string& Repair::state() const { return data_->state; }
const std::vector<Change>& Repair::changes() const { return data_->changes; }
const std::string& Repair::problem() const { return data_->problem; }
const std::vector<std::vector<std::string>>& Repair::way_back() const { return data_->way_back; }

namespace api {
namespace {

Repair undo_in_chosen(const Options& options, const std::string& id, bool skip_changed) {
  if (options.all_envs) fail(errc::bad_option, "undo works on one environment; choose it with -p PREFIX or -n NAME");
  const Session session(options);
  session.refuse_several("undo");
  const journal::Site site{.sysroot = session.sysroot(), .prefix = session.chosen_prefixes().front()};
  const journal::Receipt receipt = repair::undo(site, id, skip_changed);
  detail::Access::DataOf<Repair> data = detail::Access::data(repair_of(receipt));
  if (!receipt.package_changes.empty()) {
    const scan::ActivatedEnvPtr now = Session(options).envs().at(site.prefix);
    data.way_back = cure::way_back_from(*now, now->environment(), receipt.package_changes);
  }
  return detail::Access::make<Repair>(std::move(data));
}

}  // namespace

Change change_of(const journal::Receipt::Item& item) {
  const std::string remark = item.skipped ? "left as it is, since " + item.difference : item.difference;
  return detail::Access::make<Change>(
      {.path = item.path,
       .kind = journal::name_of(item.kind),
       .description = remark.empty() ? item.description : item.description + " (" + remark + ")",
       .skipped = item.skipped});
}

Repair repair_of(const journal::Receipt& receipt) {
  detail::Access::DataOf<Repair> data{.id = receipt.id,
                                      .prefix = receipt.prefix,
                                      .time = receipt.time,
                                      .state = journal::name_of(receipt.state),
                                      .problem = receipt.problem};
  for (const journal::Receipt::Item& item : receipt.changes) data.changes.push_back(change_of(item));
  return detail::Access::make<Repair>(std::move(data));
}

namespace {

/// The journal of one environment, as it is now.
std::vector<Repair> repairs_in(const Session& session, const std::string& prefix) {
  // Only the lock tells a repair at work from an interrupted one. The journal is read afresh after asking, since the
  // repair may just have ended.
  const bool running = journal::interrupted(session.disk(), prefix) &&
                       journal::is_running({.sysroot = session.sysroot(), .prefix = prefix});
  std::vector<Repair> found;
  for (const journal::Receipt& receipt : journal::list(fs::Disk(session.disk().view()), prefix)) {
    detail::Access::DataOf<Repair> data = detail::Access::data(repair_of(receipt));
    if (running && data.state == "interrupted") data.state = "running";
    found.push_back(detail::Access::make<Repair>(std::move(data)));
  }
  return found;
}

}  // namespace
}  // namespace api

std::vector<Repair> repairs(const Options& options) {
  const api::Session session(options);
  std::vector<Repair> all;
  for (const std::string& prefix : session.chosen_prefixes()) {
    std::ranges::move(api::repairs_in(session, prefix), std::back_inserter(all));
  }
  return all;
}

Repair undo(const Options& options, const std::string& id) { return api::undo_in_chosen(options, id, false); }

Repair undo_skipping_changed(const Options& options, const std::string& id) {
  return api::undo_in_chosen(options, id, true);
}

}  // namespace rpathfix
