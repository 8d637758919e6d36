#include "rpathfix/c.h"

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <boost/json/serialize.hpp>

#include "api/c_request.h"
#include "base/escape.h"
#include "base/fail.h"
#include "base/memo.h"
#include "rpathfix/rpathfix.h"

struct rpathfix_inspector {
  rpathfix::Inspector inspector;
};

struct rpathfix_result {
  std::string json;
  /// Few callers want the text, so it is made when they ask.
  std::function<std::string()> render;
  /// What a later call may take the result for.
  std::variant<std::monostate, rpathfix::Report, rpathfix::Plan> handle = {};
  rpathfix::Lazy<std::string> text = {};
};

namespace rpathfix::api {
namespace {

/// In the order of their numbers, from RPATHFIX_BAD_OPTION on. Any other is RPATHFIX_INTERNAL.
constexpr auto codes_by_status = std::to_array<std::string_view>(
    {errc::bad_option, errc::not_found, errc::io, errc::malformed, errc::limit, errc::no_room, errc::frozen,
     errc::locked, errc::changed, errc::cancelled, errc::half_applied});
static_assert(codes_by_status.size() + RPATHFIX_BAD_OPTION == RPATHFIX_INTERNAL);

template <typename Answer>
rpathfix_result* result_of(const Answer& answer) {
  auto* result = new rpathfix_result{to_json(answer), [answer] { return to_text(answer); }};
  if constexpr (std::is_same_v<Answer, Report> || std::is_same_v<Answer, Plan>) result->handle = answer;
  return result;
}

int report_failure(std::string_view code, const char* message, rpathfix_result** result) noexcept {
  try {
    const Error error{std::string(code), message};
    if (result != nullptr) {
      *result = new rpathfix_result{to_json(error), [error] { return printable(error.what()) + "\n"; }};
    }
  } catch (...) {  // No memory is left, and the status has to do.
  }
  return RPATHFIX_BAD_OPTION + static_cast<int>(std::ranges::find(codes_by_status, code) - codes_by_status.begin());
}

/// Runs `work`, which gives a new result, and lets no exception out.
template <typename Work>
int answer_with(rpathfix_result** result, const Work& work) noexcept {
  if (result != nullptr) *result = nullptr;
  try {
    std::unique_ptr<rpathfix_result> answer(work());
    if (result != nullptr) *result = answer.release();
    return RPATHFIX_OK;
  } catch (const Error& error) {
    return report_failure(error.code(), error.what(), result);
  } catch (const std::bad_alloc&) {
    return report_failure(errc::limit, "out of memory", result);
  } catch (const std::exception& error) {
    return report_failure("internal", error.what(), result);
  } catch (...) {
    return report_failure("internal", "the progress callback threw", result);
  }
}

const Inspector& inspector_in(const rpathfix_inspector* inspector) {
  if (inspector == nullptr) fail(errc::bad_option, "the inspector is NULL");
  return inspector->inspector;
}

template <typename Handle>
const Handle& handle_in(const rpathfix_result* result, const char* kind) {
  const Handle* handle = result == nullptr ? nullptr : std::get_if<Handle>(&result->handle);
  if (handle == nullptr) fail(errc::bad_option, "the result that was given is not {}", kind);
  return *handle;
}

std::string_view bytes_at(const char* bytes, std::size_t size) {
  if (bytes == nullptr && size > 0) fail(errc::bad_option, "the text is NULL");
  return {bytes, size};
}

std::string required_text(JsonRequest& request, const char* field) {
  std::optional<std::string> text = request.take<std::string>(field);
  if (!text) fail(errc::bad_option, "the request needs the field '{}'", field);
  return std::move(*text);
}

std::vector<Finding> findings_at(const Report& report, const std::vector<std::size_t>& positions) {
  std::vector<Finding> findings;
  for (const std::size_t position : positions) {
    if (position >= report.findings().size()) fail(errc::bad_option, "the report has no finding {}", position);
    findings.push_back(report.findings()[position]);
  }
  return findings;
}

rpathfix_result* images_result(const std::vector<std::string>& paths) {
  boost::json::array images;
  std::string lines;
  for (const std::string& path : paths) {
    images.emplace_back(escape::for_json(path));
    lines += printable(path) + "\n";
  }
  const boost::json::object document = {{"schema", 1}, {"images", std::move(images)}};
  return new rpathfix_result{boost::json::serialize(document) + "\n", [lines] { return lines; }};
}

}  // namespace
}  // namespace rpathfix::api

namespace api = rpathfix::api;

const char* rpathfix_version() { return RPATHFIX_VERSION; }

int rpathfix_inspector_new(const char* options, rpathfix_progress progress, void* context,
                           rpathfix_inspector** inspector, rpathfix_result** error) {
  return api::answer_with(error, [&]() -> rpathfix_result* {
    if (inspector == nullptr) rpathfix::fail(rpathfix::errc::bad_option, "there is no place for the inspector");
    *inspector = nullptr;
    rpathfix::Options chosen = api::options_from_json(options);
    if (progress != nullptr) {
      chosen.progress = [progress, context](const rpathfix::Progress& at) {
        return progress(context, at.stage.c_str(), at.done, at.total) != 0;
      };
    }
    *inspector = new rpathfix_inspector{rpathfix::Inspector(chosen)};
    return nullptr;
  });
}

void rpathfix_inspector_free(rpathfix_inspector* inspector) { delete inspector; }

int rpathfix_check(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    std::vector<std::string> paths;
    fields.take_into("paths", paths);
    fields.finish();
    return api::result_of(api::inspector_in(inspector).check(paths));
  });
}

int rpathfix_explain(const rpathfix_inspector* inspector, const char* text, size_t size, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).explain(api::bytes_at(text, size))); });
}

int rpathfix_preview(const rpathfix_inspector* inspector, const char* plan, size_t size, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).preview(api::bytes_at(plan, size))); });
}

int rpathfix_trace(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::optional<std::string> file = fields.take<std::string>("file");
    const std::optional<std::string> name = fields.take<std::string>("dlopen");
    fields.finish();
    if (file.has_value() == name.has_value()) {
      rpathfix::fail(rpathfix::errc::bad_option, "the request needs one of the fields 'file' and 'dlopen'");
    }
    return api::result_of(file ? api::inspector_in(inspector).trace(*file)
                               : api::inspector_in(inspector).trace_dlopen(*name));
  });
}

int rpathfix_why(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::string name = api::required_text(fields, "name");
    fields.finish();
    return api::result_of(api::inspector_in(inspector).why(name));
  });
}

int rpathfix_show(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::string file = api::required_text(fields, "file");
    rpathfix::ShowOptions options;
    fields.take_into("symbols", options.symbols);
    fields.finish();
    return api::result_of(api::inspector_in(inspector).show(file, options));
  });
}

int rpathfix_images(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest(request).finish();
    return api::images_result(api::inspector_in(inspector).images());
  });
}

int rpathfix_plan(const rpathfix_inspector* inspector, const rpathfix_result* report, const char* request,
                  rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    rpathfix::PlanOptions options;
    fields.take_into("unsafe", options.unsafe);
    const auto positions = fields.take<std::vector<std::size_t>>("findings");
    fields.finish();
    const rpathfix::Inspector& planner = api::inspector_in(inspector);
    const auto& found = api::handle_in<rpathfix::Report>(report, "a report");
    return api::result_of(positions ? planner.plan_only(found, api::findings_at(found, *positions), options)
                                    : planner.plan(found, options));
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

const char* rpathfix_result_json(const rpathfix_result* result) {
  return result == nullptr ? "" : result->json.c_str();
}

const char* rpathfix_result_text(const rpathfix_result* result) {
  try {
    return result == nullptr ? "" : result->text.get(result->render).c_str();
  } catch (...) {
    return "";
  }
}

void rpathfix_result_free(rpathfix_result* result) { delete result; }
