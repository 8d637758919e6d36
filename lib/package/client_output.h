#pragma once

#include <string>
#include <string_view>

#include "env/formats/json.h"

namespace rpathfix::package {

/// What a client printed with --json. It and its plugins may print words and JSON of their own before and after the
/// answer, with or without a newline between them.
class ClientOutput {
 public:
  explicit ClientOutput(std::string_view text);

  /// Null if the text has no object.
  const env::Json& answer() const { return answer_; }
  /// Whether something that starts as JSON breaks off, which may have been the answer.
  bool has_broken_object() const { return has_broken_object_; }
  /// Whether the answer says that the client failed.
  bool tells_of_failure() const;
  /// Why the client failed, or "".
  std::string complaint() const;

 private:
  env::Json answer_;
  std::string words_;  ///< What is no JSON.
  bool has_broken_object_ = false;
};

}  // namespace rpathfix::package
