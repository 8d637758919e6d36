#include "journal/record.h"

#include "base/text.h"
#include "fixture.h"

namespace rpathfix::journal {
namespace {

Record sample_record() {
  return {.id = 7,
          .time = "2026-03-01T10:00:00Z",
          .folders = {"lib"},
          .changes = {{"lib/a",
                       "why",
                       {.kind = FileState::Kind::link, .target = "b"},
                       {FileState::Kind::file, std::string(64, 'e'), 0755, "", 1'700'000'000'000'000'001},
                       {{"a-1.0-0"}}}},
          .mtime = 5};
}

std::string parse_edited(const std::string& from, const std::string& to) {
  return outcome([&] { parse_record(with_new_checksum(text::replace_all(to_json(sample_record()), from, to)), "it"); });
}

TEST(RecordTest, EveryByteSurvives) {
  Record record = sample_record();
  for (int byte = 0; byte < 256; ++byte) record.changes[0].description += static_cast<char>(byte);
  const Record parsed = parse_record(to_json(record), "it");
  EXPECT_EQ(parsed, record);
  EXPECT_EQ(parsed.changes[0].after.mtime, record.changes[0].after.mtime);
}

TEST(RecordTest, NoFlippedBitGoesUnnoticed) {
  const std::string json = to_json(sample_record());
  for (std::size_t bit = 0; bit < json.size() * 8; ++bit) {
    std::string damaged = json;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    ASSERT_THAT(outcome([&] { parse_record(damaged, "it"); }), fails("malformed")) << damaged;
  }
}

TEST(RecordTest, UnknownFieldsAreIgnored) { EXPECT_EQ(parse_edited(R"("time")", R"("by":[],"time")"), "ok"); }

TEST(RecordTest, EachKindOfDamageIsNamed) {
  EXPECT_THAT(parse_edited("\n]", ""), fails("malformed", "not JSON"));
  EXPECT_THAT(parse_edited(":2,", ":\"2\","), fails("malformed", "\"version\""));
  EXPECT_THAT(parse_edited("\"7\"", "\"-7\""), fails("malformed", "number"));
  EXPECT_THAT(parse_edited("\"link\"", "\"fifo\""), fails("malformed", "\"kind\""));
  EXPECT_THAT(parse_edited("0755", "0758"), fails("malformed", "\"mode\""));
  EXPECT_THAT(parse_edited("why", "why%4"), fails("malformed", "\"description\""));
  EXPECT_THAT(parse_edited("eeee", "e"), fails("malformed", "not described as a file"));
  EXPECT_THAT(parse_edited("lib/a", "lib/%00"), fails("malformed", "not a plain path"));
  EXPECT_THAT(parse_edited("[\"lib\"]", "[\"%2E%2E\"]"), fails("malformed", "not a plain path"));
}

}  // namespace
}  // namespace rpathfix::journal
