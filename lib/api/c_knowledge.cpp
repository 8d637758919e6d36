// The C functions that tell what this release knows.

#include "api/c_handles.h"
#include "api/c_request.h"
#include "rpathfix/version.h"

namespace api = rpathfix::api;

const char* rpathfix_version() { return RPATHFIX_VERSION; }

const char* rpathfix_newest_macos() {
  // So short a string needs no memory of its own, and so cannot throw.
  static const std::string newest = rpathfix::newest_macos();
  return newest.c_str();
}

int rpathfix_rules(const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::optional<std::string> name = fields.take<std::string>("name");
    fields.finish();
    if (!name) return api::result_of(rpathfix::rules());
    const rpathfix::Rule rule = rpathfix::rule(*name);
    return new rpathfix_result{to_json(std::vector{rule}),
                               [rule](const rpathfix::TextOptions& style) { return to_text(rule, style); }};
  });
}
