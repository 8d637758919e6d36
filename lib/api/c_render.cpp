// The C functions that give a result as JSON, as text, or in another format.

#include "api/c_handles.h"
#include "api/c_request.h"

namespace rpathfix::api {
namespace {

std::string in_format(const rpathfix_result* answer, const std::string& format, const TextOptions& style) {
  if (format == "markdown") return to_markdown(handle_in<Report>(answer, "a report"), style);
  if (format == "github") return to_github(handle_in<Report>(answer, "a report"));
  if (format == "dot") return to_dot(handle_in<Trace>(answer, "a trace"), style);
  if (format != "text") fail(errc::bad_option, "the format is text, markdown, github or dot, not '{}'", format);
  if (answer == nullptr) fail(errc::bad_option, "the result that was given is NULL");
  return answer->render(style);
}

rpathfix_result* result_with_text(const std::string& text) {
  return result_with_field("text", boost::json::string(text), text);
}

}  // namespace
}  // namespace rpathfix::api

namespace api = rpathfix::api;

int rpathfix_render(const rpathfix_result* answer, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::string format = fields.take<std::string>("format").value_or("text");
    rpathfix::TextOptions style;
    fields.take_into("verbose", style.verbose);
    fields.take_into("color", style.color);
    fields.take_into("no_fix_reasons", style.no_fix_reasons);
    fields.finish();
    return api::result_with_text(api::in_format(answer, format, style));
  });
}

int rpathfix_printable(const char* text, size_t size, rpathfix_result** result) {
  return api::answer_with(result,
                          [&] { return api::result_with_text(rpathfix::printable(api::bytes_at(text, size))); });
}

const char* rpathfix_result_json(const rpathfix_result* result) {
  return result == nullptr ? "" : result->json.c_str();
}

const char* rpathfix_result_text(const rpathfix_result* result) {
  try {
    return result == nullptr ? "" : result->text.get([&] { return result->render({}); }).c_str();
  } catch (...) {
    return "";
  }
}
