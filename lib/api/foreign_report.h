#pragma once

#include "api/session.h"
#include "rpathfix/report.h"

namespace rpathfix::api {

/// The report itself if this session made it. Otherwise, the answer to the same question under this session's options.
/// Throws `bad-option` if they name another sysroot or environment, and `changed` if the report is out of date.
Report as_seen_by(const Session& session, const Report& report);

}  // namespace rpathfix::api
