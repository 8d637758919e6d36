#pragma once

#include <optional>
#include <string>

#include "rpathfix/image.h"

namespace rpathfix::api {

class Session;

/// The real path of the regular file that a path of the user's leads to. Throws `not-found`, `bad-option` or `io`.
std::string real_file(const Session& session, const std::string& file);

/// Inspector::image(), or with options Inspector::show(). Throws as real_file() does.
Image image_of(const Session& session, const std::string& file, const std::optional<ShowOptions>& show = {});

}  // namespace rpathfix::api
