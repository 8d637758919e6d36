#include "rpathfix/error.h"

#include <utility>

#include "base/secrets.h"

namespace rpathfix {

Error::Error(std::string code, const std::string& message)
    : std::runtime_error(hide_secrets(message)), code_(std::make_shared<const std::string>(std::move(code))) {}

Error::~Error() = default;

const std::string& Error::code() const noexcept { return *code_; }

}  // namespace rpathfix
