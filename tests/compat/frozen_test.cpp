#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string_view>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "compat/programs.h"
#include "support/linker.h"
#include "support/run.h"
#include "support/small_mac.h"

namespace rpathfix::test {
namespace {

using Json = boost::json::value;

/// Of these fields only the shape is promised: prose may be reworded, and the simulation may come closer to dyld. The
/// last two depend on the linker that made the files.
constexpr auto free_to_change = std::to_array<std::string_view>(
    {"/details",      "/purpose",  "/steps", "/risk",         "/no_fix_reason", "/subject",     "/signature_detail",
     "/way_back",     "/message",  "/help",  "/commands",     "/notes",         "/description", "/summary",
     "/explanation",  "/warnings", "/time",  "/dyld_message", "/tried",         "/attempts",    "/uuid",
     "/load_commands"});

std::vector<Json> documents_in(const std::string& text) {
  std::vector<Json> documents;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) documents.push_back(boost::json::parse(line));
  return documents;
}

/// `now` may have more fields.
void expect_kept(const Json& then, const Json& now, const std::string& place) {
  ASSERT_EQ(then.kind(), now.kind()) << place;
  const bool exact = std::ranges::none_of(
      free_to_change, [&](std::string_view field) { return place.find(field) != std::string::npos; });
  if (then.is_object()) {
    for (const auto& [key, value] : then.as_object()) {
      ASSERT_TRUE(now.as_object().contains(key)) << place << " has lost " << key;
      expect_kept(value, now.at(key), place + "/" + std::string(key));
    }
  } else if (then.is_array()) {
    EXPECT_TRUE(!exact || then.as_array().size() == now.as_array().size()) << place;
    for (std::size_t i = 0; i < std::min(then.as_array().size(), now.as_array().size()); ++i) {
      expect_kept(then.at(i), now.at(i), place + "/" + std::to_string(i));
    }
  } else if (exact) {
    EXPECT_EQ(boost::json::serialize(then), boost::json::serialize(now)) << place;
  }
}

std::string output_on_small_mac(std::vector<std::string> command) {
  const SmallMac mac;
  mac.add_tool({"@loader_path"});
  mac.write("/pen/bin/pen", link_program({.needs = {{SmallMac::libfoo}}}), 0755);
  command.push_back(mac.root());
  return output_of(command);
}

void expect_same_json(const std::string& client, const std::vector<std::string>& command) {
  const std::string file = RPATHFIX_SOURCE_DIR "/tests/compat/" + client + ".jsonl";
  const std::string output = output_on_small_mac(command);
  // A new client's output is written once, and never again.
  if (std::getenv("RPATHFIX_UPDATE_DOCS") != nullptr && !std::filesystem::exists(file)) write_file(file, output);
  const std::vector<Json> then = documents_in(read_file(file));
  const std::vector<Json> now = documents_in(output);
  ASSERT_EQ(then.size(), now.size());
  for (std::size_t i = 0; i < then.size(); ++i) expect_kept(then[i], now[i], client + " line " + std::to_string(i + 1));
}

TEST(FrozenClient, OfEachReleaseStillGetsItsJson) {
  for (const char* client : {"client_1_1", "client_1_1_c", "client_1_2", "client_1_2_c"})
    expect_same_json(client, {program(client)});
}

TEST(FrozenPythonClient, StillGetsItsAttributes) {
  const char* python = std::getenv("RPATHFIX_PYTHON");
  if (python == nullptr) GTEST_SKIP() << "RPATHFIX_PYTHON names no python that has the package";
  for (const std::string client : {"client_1_1_py", "client_1_2_py"})
    expect_same_json(client, {python, RPATHFIX_SOURCE_DIR "/tests/compat/" + client + ".py"});
}

void expect_documented(const Json& value, const std::string& page) {
  if (value.is_array()) {
    for (const Json& item : value.as_array()) expect_documented(item, page);
  } else if (value.is_object()) {
    for (const auto& [key, field] : value.as_object()) {
      EXPECT_NE(page.find("`" + std::string(key) + "`"), std::string::npos) << key;
      expect_documented(field, page);
    }
  }
}

TEST(FrozenClient, SeesNoFieldThatTheDocsLeaveOut) {
  const std::string page = read_file(RPATHFIX_SOURCE_DIR "/docs/json.md");
  for (const Json& document : documents_in(output_on_small_mac({program("client_1_1")})))
    expect_documented(document, page);
}

}  // namespace
}  // namespace rpathfix::test
