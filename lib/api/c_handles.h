#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include <boost/json/value.hpp>

#include "base/fail.h"
#include "base/memo.h"
#include "rpathfix/c.h"
#include "rpathfix/inspector.h"
#include "rpathfix/render.h"

struct rpathfix_inspector {
  rpathfix::Inspector inspector;
};

struct rpathfix_result {
  using Handle = std::variant<std::monostate, rpathfix::Report, rpathfix::Plan, rpathfix::Trace, rpathfix::Preview,
                              rpathfix::BuildSearch>;

  std::string json;
  /// Few callers want the text, so it is made when they ask.
  std::function<std::string(const rpathfix::TextOptions&)> render;
  /// What a later call may take the result for.
  Handle handle = {};
  rpathfix::Lazy<std::string> text = {};
};

/// How the functions of rpathfix/c.h open the handles that they are given, and make those that they return.
namespace rpathfix::api {

/// Runs `work`, which gives a new result or null, and lets no exception out. Returns the status.
int answer_with(rpathfix_result** result, rpathfix_result* (*work)(const void*), const void* state) noexcept;

/// Not through std::function, which might throw before the work has begun.
template <typename Work>
int answer_with(rpathfix_result** result, const Work& work) noexcept {
  const auto run = [](const void* state) -> rpathfix_result* { return (*static_cast<const Work*>(state))(); };
  return answer_with(result, run, &work);
}

template <typename Answer>
rpathfix_result* result_of(const Answer& answer) {
  rpathfix_result::Handle handle;
  if constexpr (std::is_constructible_v<rpathfix_result::Handle, Answer>) handle = answer;
  return new rpathfix_result{to_json(answer), [answer](const TextOptions& style) { return to_text(answer, style); },
                             handle};
}

/// For an answer that has no to_text(). Its text is these lines.
rpathfix_result* result_with_lines(std::string json, std::vector<std::string> lines);

/// For an answer that is one value. If that is a string, it must be UTF-8.
rpathfix_result* result_with_field(const char* field, const boost::json::value& value, std::string text);

inline const Inspector& inspector_in(const rpathfix_inspector* inspector) {
  if (inspector == nullptr) fail(errc::bad_option, "the inspector is NULL");
  return inspector->inspector;
}

/// `kind` is for the error, such as "a report".
template <typename Handle>
const Handle& handle_in(const rpathfix_result* result, const char* kind) {
  const Handle* handle = result == nullptr ? nullptr : std::get_if<Handle>(&result->handle);
  if (handle == nullptr) fail(errc::bad_option, "the result that was given is not {}", kind);
  return *handle;
}

}  // namespace rpathfix::api
