#pragma once

#include <string>
#include <vector>

#include "api/report.h"

/// The part of a report that is about packages which have yet to ship.
namespace rpathfix::api {

/// Whether an operand is the path of a file that is named as an archive.
bool is_archive(const Session& session, const std::string& operand);

/// Each archive is judged with those of the others that it requires. Throws `malformed`, `limit` or `io`.
Report with_archives(const Session& session, const Report& report, const std::vector<std::string>& archives);

/// Adds warnings for what the report's files would do on a user's Mac, and do not do on this machine.
Report with_users_mac(const Report& report);

}  // namespace rpathfix::api
