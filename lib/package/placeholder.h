#pragma once

#include <string>
#include <string_view>

#include "base/source.h"
#include "env/records/package.h"

namespace rpathfix::package {

/// A packaged file with `prefix` written over its placeholder, as conda installs it on a Mac; `content` itself if the
/// placeholder is not in it. Throws `no-room` if a binary file's placeholder is shorter than the prefix, and
/// another Error if the result could differ from conda's.
SourcePtr replace_placeholder(const SourcePtr& content, std::string_view placeholder, env::RecordedFile::Mode mode,
                              std::string_view prefix);

/// The same, but it leaves the placeholder where it is in wide characters, as it never is in a load command.
SourcePtr replace_utf8_placeholder(const SourcePtr& content, std::string_view placeholder, env::RecordedFile::Mode mode,
                                   std::string_view prefix);

/// The kernel cannot run an interpreter whose path is very long or holds a space, so conda leaves such a one to PATH.
std::string with_runnable_shebang(std::string script, std::string_view prefix);

}  // namespace rpathfix::package
