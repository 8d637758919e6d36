#include "api/c_request.h"

#include <algorithm>
#include <utility>

#include <boost/json/parse.hpp>
#include <boost/json/value_to.hpp>

#include "base/fail.h"
#include "base/limits.h"

namespace rpathfix::api {
namespace {

/// The system would cut a path short there, and so work on another file than the one that was named.
bool holds_nul(const boost::json::value& value) {
  if (value.is_array()) return std::ranges::any_of(value.get_array(), holds_nul);
  if (value.is_object())
    return std::ranges::any_of(value.get_object(), holds_nul, [](auto& one) { return one.value(); });
  return value.is_string() && value.get_string().find('\0') != boost::json::string::npos;
}

}  // namespace

JsonRequest::JsonRequest(const char* text) {
  if (text == nullptr) return;
  boost::json::parse_options options;
  options.max_depth = limits::nesting_depth;
  options.allow_invalid_utf8 = true;
  boost::system::error_code error;
  boost::json::value parsed = boost::json::parse(text, error, {}, options);
  if (error) fail(errc::bad_option, "the request is not JSON: {}", error.message());
  if (!parsed.is_object()) fail(errc::bad_option, "the request is not a JSON object");
  if (holds_nul(parsed)) fail(errc::bad_option, "the request holds a NUL, which no path or name can");
  fields_ = std::move(parsed.get_object());
}

template <typename Value>
std::optional<Value> JsonRequest::take(const char* field) {
  const boost::json::value* given = fields_.if_contains(field);
  if (given == nullptr) return std::nullopt;
  auto value = boost::json::try_value_to<Value>(*given);
  if (!value)
    fail(errc::bad_option, "the field '{}' has a value that cannot be used: {}", field, value.error().message());
  fields_.erase(field);
  return std::move(*value);
}

template std::optional<bool> JsonRequest::take(const char*);
template std::optional<std::string> JsonRequest::take(const char*);
template std::optional<std::vector<std::string>> JsonRequest::take(const char*);
template std::optional<std::vector<std::vector<std::string>>> JsonRequest::take(const char*);
template std::optional<std::vector<std::vector<std::size_t>>> JsonRequest::take(const char*);
// Which of these is size_t, int64_t or uint64_t depends on the platform.
template std::optional<long> JsonRequest::take(const char*);
template std::optional<long long> JsonRequest::take(const char*);
template std::optional<unsigned long> JsonRequest::take(const char*);
template std::optional<unsigned long long> JsonRequest::take(const char*);

std::vector<JsonRequest> JsonRequest::take_objects(const char* field) {
  std::vector<JsonRequest> objects;
  for (boost::json::value& item : take_required<boost::json::array>(field)) {
    if (!item.is_object()) fail(errc::bad_option, "the field '{}' is not a list of objects", field);
    objects.push_back(JsonRequest(std::move(item.get_object())));
  }
  return objects;
}

void JsonRequest::finish() const {
  if (!fields_.empty())
    fail(errc::bad_option, "the field '{}' of the request is not known", std::string(fields_.begin()->key()));
}

Options options_from_json(const char* text, rpathfix_progress progress, void* context) {
  JsonRequest request(text);
  Options options;
  request.take_into("prefix", options.prefix);
  request.take_into("name", options.name);
  request.take_into("all_envs", options.all_envs);
  request.take_into("sysroot", options.sysroot);
  request.take_into("variables", options.variables);
  request.take_into("cwd", options.cwd);
  request.take_into("macos", options.macos);
  request.take_into("arch", options.arch);
  request.take_into("host", options.host);
  request.take_into("quick", options.quick);
  request.take_into("ignore", options.ignore);
  request.take_into("jobs", options.jobs);
  request.take_into("no_host", options.no_host);
  request.take_into("refused", options.refused);
  request.take_into("ignore_dyld_variables", options.ignore_dyld_variables);
  request.take_into("standalone", options.standalone);
  request.take_into("prefixes", options.prefixes);
  request.take_into("names", options.names);
  request.finish();
  if (progress != nullptr) {
    options.progress = [progress, context](const Progress& at) {
      return progress(context, at.stage.c_str(), at.done, at.total) != 0;
    };
  }
  return options;
}

std::string sole_text_in(const char* request, const char* field) {
  JsonRequest fields(request);
  auto text = fields.take_required<std::string>(field);
  fields.finish();
  return text;
}

std::string_view bytes_at(const char* bytes, std::size_t size) {
  if (bytes == nullptr && size > 0) fail(errc::bad_option, "the text is NULL");
  return {bytes, size};
}

const Finding& finding_at(const Report& report, std::size_t position) {
  if (position >= report.findings().size()) fail(errc::bad_option, "the report has no finding {}", position);
  return report.findings()[position];
}

std::optional<std::vector<Finding>> take_findings(JsonRequest& request, const Report& report) {
  const auto positions = request.take<std::vector<std::size_t>>("findings");
  if (!positions) return std::nullopt;
  std::vector<Finding> findings;
  for (const std::size_t position : *positions) findings.push_back(finding_at(report, position));
  return findings;
}

}  // namespace rpathfix::api
