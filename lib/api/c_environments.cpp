// The C functions that look for environments.

#include "api/c_handles.h"
#include "api/c_request.h"
#include "rpathfix/environment.h"

namespace api = rpathfix::api;

int rpathfix_environments(const char* options, rpathfix_result** result) {
  return api::answer_with(result,
                          [&] { return api::result_of(rpathfix::environments(api::options_from_json(options))); });
}

int rpathfix_settings_problems(const char* options, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const std::vector<std::string> problems = rpathfix::settings_problems(api::options_from_json(options));
    return api::result_with_lines(rpathfix::to_json("problems", problems), problems);
  });
}
