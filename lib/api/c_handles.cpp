#include "api/c_handles.h"

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include <boost/json/serialize.hpp>

namespace rpathfix::api {
namespace {

/// In the order of their numbers, from RPATHFIX_BAD_OPTION on. Any other is RPATHFIX_INTERNAL.
constexpr auto codes_by_status = std::to_array<std::string_view>(
    {errc::bad_option, errc::not_found, errc::io, errc::malformed, errc::limit, errc::no_room, errc::frozen,
     errc::locked, errc::changed, errc::cancelled, errc::half_applied});
static_assert(codes_by_status.size() + RPATHFIX_BAD_OPTION == RPATHFIX_INTERNAL);

int report_failure(std::string_view code, const char* message, rpathfix_result** result) noexcept {
  try {
    const Error error{std::string(code), message};
    if (result != nullptr) *result = result_with_lines(to_json(error), {error.what()});
  } catch (...) {  // No memory is left, and the status has to do.
  }
  return RPATHFIX_BAD_OPTION + static_cast<int>(std::ranges::find(codes_by_status, code) - codes_by_status.begin());
}

}  // namespace

int answer_with(rpathfix_result** result, rpathfix_result* (*work)(const void*), const void* state) noexcept {
  if (result != nullptr) *result = nullptr;
  try {
    std::unique_ptr<rpathfix_result> answer(work(state));
    if (result != nullptr) *result = answer.release();
    return RPATHFIX_OK;
  } catch (const Error& error) {
    return report_failure(error.code(), error.what(), result);
  } catch (const std::bad_alloc&) {
    return report_failure(errc::limit, "out of memory", result);
  } catch (const std::exception& error) {
    return report_failure("internal", error.what(), result);
  } catch (...) {
    return report_failure("internal", "a callback threw", result);
  }
}

rpathfix_result* result_with_lines(std::string json, std::vector<std::string> lines) {
  return new rpathfix_result{std::move(json), [kept = std::move(lines)](const TextOptions&) {
                               std::string text;
                               for (const std::string& line : kept) text += printable(line) + "\n";
                               return text;
                             }};
}

rpathfix_result* result_with_field(const char* field, const boost::json::value& value, std::string text) {
  const boost::json::object document = {{"schema", 1}, {field, value}};
  return new rpathfix_result{boost::json::serialize(document) + "\n",
                             [kept = std::move(text)](const TextOptions&) { return kept; }};
}

}  // namespace rpathfix::api

void rpathfix_inspector_free(rpathfix_inspector* inspector) { delete inspector; }

void rpathfix_result_free(rpathfix_result* result) { delete result; }
