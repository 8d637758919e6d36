// The C functions that plan, apply, list and undo repairs.

#include <span>

#include "api/c_handles.h"
#include "api/c_request.h"

namespace rpathfix::api {
namespace {

std::vector<Cure> take_failed_cures(JsonRequest& request, const Report& report) {
  std::vector<std::vector<std::size_t>> pairs;
  request.take_into("failed_cures", pairs);
  std::vector<Cure> cures;
  for (const std::vector<std::size_t>& pair : pairs) {
    if (pair.size() != 2) fail(errc::bad_option, "a failed cure is two positions: a finding's, and one in its cures");
    const std::vector<Cure>& offered = finding_at(report, pair[0]).cures();
    if (pair[1] >= offered.size()) fail(errc::bad_option, "finding {} has no cure {}", pair[0], pair[1]);
    cures.push_back(offered[pair[1]]);
  }
  return cures;
}

}  // namespace
}  // namespace rpathfix::api

namespace api = rpathfix::api;

int rpathfix_plan(const rpathfix_inspector* inspector, const rpathfix_result* report, const char* request,
                  rpathfix_result** result) {
  return rpathfix_plan_after(inspector, report, nullptr, 0, request, result);
}

int rpathfix_plan_after(const rpathfix_inspector* inspector, const rpathfix_result* report,
                        const rpathfix_result* const* searches, size_t count, const char* request,
                        rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const rpathfix::Inspector& planner = api::inspector_in(inspector);
    const auto& found = api::handle_in<rpathfix::Report>(report, "a report");
    api::JsonRequest fields(request);
    rpathfix::PlanOptions options{.failed_cures = api::take_failed_cures(fields, found)};
    fields.take_into("unsafe", options.unsafe);
    const std::optional<std::vector<rpathfix::Finding>> chosen = api::take_findings(fields, found);
    fields.finish();
    if (searches == nullptr && count > 0) rpathfix::fail(rpathfix::errc::bad_option, "the searches are NULL");
    for (const rpathfix_result* search : std::span(searches, count))
      options.searches.push_back(api::handle_in<rpathfix::BuildSearch>(search, "a search"));
    return api::result_of(chosen ? planner.plan_only(found, *chosen, options) : planner.plan(found, options));
  });
}

int rpathfix_apply(const rpathfix_result* plan, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(rpathfix::apply(api::handle_in<rpathfix::Plan>(plan, "a plan"))); });
}

int rpathfix_repairs(const char* options, rpathfix_result** result) {
  return api::answer_with(result, [&] { return api::result_of(rpathfix::repairs(api::options_from_json(options))); });
}

int rpathfix_undo(const char* options, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::string id = fields.take<std::string>("id").value_or("");
    const bool skip_changed = fields.take<bool>("skip_changed").value_or(false);
    fields.finish();
    const auto reverse = skip_changed ? rpathfix::undo_skipping_changed : rpathfix::undo;
    return api::result_of(std::vector{reverse(api::options_from_json(options), id)});
  });
}
