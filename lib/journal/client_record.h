#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "env/records/package_changes.h"
#include "journal/record.h"

/// The file client.json. Its format is released: every later rpathfix must read what this one writes.
namespace rpathfix::journal {

/// What is moved out of a client's way, and which packages were installed before it was started.
struct ClientRecord {
  RepairId id = 0;
  std::string time;
  std::string mark;                  ///< Random hex digits that name the folders which take `folders`.
  std::vector<std::string> folders;  ///< The real paths of extracted packages.
  bool stands_in_for_python = false;
  std::vector<env::InstalledBuild> packages;
};

std::string to_json(const ClientRecord& record);

/// Throws `malformed`, with a message that starts with `name`.
ClientRecord parse_client_record(std::string_view json, std::string_view name);

}  // namespace rpathfix::journal
