#include "env/records/record_parser.h"

#include <random>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "rpathfix/error.h"

namespace rpathfix::env {
namespace {

std::vector<std::string> paths_of(const FileList& files) {
  std::vector<std::string> paths;
  for (const ListedFile file : files) paths.emplace_back(file.path);
  return paths;
}

TEST(RecordParser, TakesOnlyTheListsThatCondaWrites) {
  const ParsedRecord record = parse_record(R"({
    "about": {"files": ["no/1"], "paths": [{"_path": "no/2"}]},
    "files": ["a", 7, ["no/3"], {"no/4": "no/5"}, "./b//c", "../no/6", "/no/7", "caf\u00e9"],
    "paths_data": {"paths": [{"_path": "a", "x": {"_path": "no/8"}, "sha256": "AB", "path_type": "hardlink"},
                             {"path_type": "softlink", "_path": "d", "sha256": "cd"}, {"_path": ["no/9"]}, "no/10"]},
    "name": "after", "depends": ["zlib"]})");
  EXPECT_THAT(paths_of(record.files), testing::ElementsAre("a", "d", "b/c", "caf\xC3\xA9"));
  EXPECT_EQ(record.files[0].copy().sha256, "ab");
  EXPECT_THAT(record.files[1], testing::FieldsAre("d", RecordedFile::Type::link, "", "", "", testing::_));
  EXPECT_EQ(record.fields["name"].string(), "after");
  EXPECT_THAT(record.fields["about"]["files"].strings(), testing::ElementsAre("no/1"));
}

TEST(RecordParser, RefusesWhatIsCutShortOrGoesOn) {
  for (const char* text : {"", "{", R"({"files": ["a")", "{} x", "{}{}"})
    EXPECT_THROW(parse_record(text), Error) << text;
  EXPECT_THROW(parse_record("{}" + std::string(200'000, ' ') + "x"), Error);
  EXPECT_TRUE(parse_record("{}" + std::string(200'000, '\n')).fields.is_object());
}

// A large record is read in pieces, which end in the middle of keys, strings and escapes.
TEST(RecordParser, AgreesWithTheWholeTreeWhereverAPieceEnds) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> entries;
    entries.reserve(4000);
    for (int i = 0; i < 4000; ++i) {
      entries.push_back(fmt::format(R"({{"_path": "lib\/{}\u00e9{}", "size_in_bytes": {}, "sha256": "{:x}"}})",
                                    std::string(random() % 40, 'x'), i, random(), random()));
    }
    const std::string json = fmt::format(R"({{"paths": [{}]}})", fmt::join(entries, ","));
    const std::vector<Json> items = Json::parse(json)["paths"].items();
    const FileList files = parse_record(json).files;
    ASSERT_EQ(files.size(), items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      ASSERT_EQ(files[i].path, items[i]["_path"].string());
      ASSERT_EQ(files[i].sha256, items[i]["sha256"].string());
    }
  }
}

}  // namespace
}  // namespace rpathfix::env
