#include <gmock/gmock.h>

#include <atomic>

#include "base/byte_reader.h"
#include "base/digest.h"
#include "base/escape.h"
#include "base/folding.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/source.h"
#include "base/unicode.h"
#include "base/version.h"

namespace rpathfix {
namespace {

TEST(Path, NormalizesWithoutClimbingAboveTheRoot) {
  EXPECT_EQ(path::normalize("/a//b/./../c/"), "/a/c");
  EXPECT_EQ(path::normalize("/../a"), "/a");
  EXPECT_EQ(path::normalize("../../a"), "../../a");
}

TEST(Path, ASiblingWithALongerNameIsNotWithin) {
  EXPECT_TRUE(path::is_within("/env/lib", "/env"));
  EXPECT_TRUE(path::is_within("/env", "/"));
  EXPECT_FALSE(path::is_within("/env2/lib", "/env"));
}

TEST(Path, ATailIsWholeNamesInAnySpelling) {
  EXPECT_EQ(path::before_tail("/env/lib/Caf\u00e9/a", "cafe\u0301/A"), "/env/lib");
  EXPECT_EQ(path::before_tail("/env/lib/xa", "a"), std::nullopt);
  EXPECT_EQ(path::before_tail("a", "a"), std::nullopt);
}

TEST(Folding, IgnoresCaseAndCompositionAndNothingElse) {
  EXPECT_TRUE(text::equal_folded("Caf\u00e9", "cafe\u0301"));
  EXPECT_TRUE(text::equal_folded("\u00c9t\u00e9", "\u00e9t\u00c9"));
  EXPECT_TRUE(text::equal_folded("\ud55c", "\u1112\u1161\u11ab"));
  EXPECT_TRUE(text::equal_folded("A\xff", "a\xff"));
  EXPECT_FALSE(text::equal_folded("cafe", "caf\u00e9"));
  EXPECT_FALSE(text::equal_folded("x\u00b2", "x2"));
  EXPECT_FALSE(text::equal_folded("a\xff", "a\xfe"));
}

TEST(Folding, OrdersNamesAsTheirFoldedForms) {
  const std::vector<std::string> names = {"",  "e",      "E\u0301", "\u00e9a", "\u00c9b", "eb",         "f",
                                          "_", "\u212a", "k",       "e\xff",   "\xc3",    "\u00c9\xff", "\u00df"};
  for (const std::string& a : names) {
    for (const std::string& b : names) {
      EXPECT_EQ(text::compare_folded(a, b) <=> 0, text::folded(a) <=> text::folded(b)) << a << " " << b;
    }
  }
}

TEST(Path, FindsTheWayBetweenFolders) {
  EXPECT_EQ(path::relative("/env/lib", "/env/bin"), "../lib");
  EXPECT_EQ(path::relative("/env/lib", "/env/lib"), "");
  EXPECT_EQ(path::relative("/env/lib", "/env/lib/a/b"), "../..");
}

TEST(Path, ARecordedPathMayNotLeaveItsFolder) {
  EXPECT_TRUE(path::is_contained("lib/a..b"));
  for (const char* bad : {"", ".", "/etc/passwd", "lib/../../x"}) EXPECT_FALSE(path::is_contained(bad)) << bad;
}

TEST(Version, ParsesOneToThreeNumbers) {
  EXPECT_EQ(Version::parse("14.2.1"), Version::of(14, 2, 1));
  EXPECT_EQ(Version::parse("26"), Version::of(26));
  for (const char* bad : {"", "14.", "a", "14.256", "1.2.3.4", "-1"}) EXPECT_FALSE(Version::parse(bad)) << bad;
}

TEST(Escape, NothingActsOnATerminal) {
  EXPECT_EQ(escape::for_terminal("Jos\xC3\xA9 \x1b[2J\xFF\xC2\x9B"), "Jos\xC3\xA9 \\x1b[2J\\xff\\xc2\\x9b");
}

TEST(Escape, JsonGetsValidUtf8) {
  EXPECT_EQ(escape::for_json("a\xED\xA0\x80"), "a\xEF\xBF\xBD\xEF\xBF\xBD\xEF\xBF\xBD");
}

TEST(Escape, AShellWordStaysOneWord) {
  EXPECT_EQ(escape::command({"conda", "a=1", "it's $(date)", "", "a\n'"}),
            R"x(conda a=1 'it'\''s $(date)' '' $'a\x0a\'')x");
}

TEST(Source, ReadsAcrossJoinedParts) {
  const SourcePtr joined =
      joined_source({memory_source("ab"), memory_source(""), range_source(memory_source("xcdex"), 1, 3)});
  EXPECT_EQ(joined->read(1, 3), "bcd");
  EXPECT_THROW(joined->read(4, 2), Error);
  EXPECT_THROW(joined->read(1, ~std::uint64_t{0}), Error);
}

TEST(ByteReader, RefusesToPassTheEnd) {
  ByteReader reader("\x01\x02\xE5\x8E\x26name", "a table", Endian::big);
  EXPECT_EQ(reader.u16(), 0x0102);
  EXPECT_EQ(reader.uleb(), 624485U);
  EXPECT_THAT([&] { reader.c_string(); }, testing::ThrowsMessage<Error>("a table is cut off at offset 5"));
}

TEST(Digest, MatchesThePublishedVectors) {
  EXPECT_EQ(sha256_hex(*memory_source("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(to_hex(digest(Hash::sha1, "abc")), "a9993e364706816aba3e25717850c26c9cd0d89d");
  EXPECT_THAT(to_hex(digest(Hash::sha384, "abc")), testing::StartsWith("cb00753f45a35e8bb5a03d699ac65007"));
}

TEST(ParallelFor, VisitsEachIndexOnce) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(1000, 4, [&](std::size_t index) { sum += index; });
  EXPECT_EQ(sum, 499500U);
}

TEST(ParallelFor, RethrowsTheFirstFailure) {
  const auto work = [](std::size_t index) {
    if (index >= 7) fail(errc::io, "{}", index);
  };
  EXPECT_THAT([&] { parallel_for(100, 4, work); }, testing::ThrowsMessage<Error>("7"));
}

TEST(ParallelDrain, DoesEveryTaskThatOthersBringAndPassesOnAFailure) {
  for (const unsigned jobs : {1U, 4U}) {
    std::atomic<std::size_t> done = 0;
    parallel_drain(jobs, 1, [&]() -> std::size_t { return done++ < 500 ? 3 : 0; });
    EXPECT_EQ(done, 1 + (500 * 3));
    const auto endless = [&]() -> std::size_t {
      if (done++ == 2000) fail(errc::io, "lost");
      return 2;
    };
    EXPECT_THROW(parallel_drain(jobs, 1, endless), Error);
  }
}

TEST(ParallelPair, KeepsTheFirstOnThisThreadAndPassesOnAFailureOfEither) {
  const auto fails = [] { fail(errc::io, "lost"); };
  for (const unsigned jobs : {1U, 2U}) {
    bool first_on_worker = true;
    bool second_on_worker = false;
    parallel_pair(jobs, [&] { first_on_worker = is_worker_thread(); }, [&] { second_on_worker = is_worker_thread(); });
    EXPECT_FALSE(first_on_worker);
    EXPECT_EQ(second_on_worker, jobs > 1);
    EXPECT_THROW(parallel_pair(jobs, fails, [] {}), Error);
    EXPECT_THROW(parallel_pair(jobs, [] {}, fails), Error);
  }
}

TEST(DeferredSource, IsMadeOnceAndOnlyWhenRead) {
  int made = 0;
  const SourcePtr source =
      joined_source({memory_source("ab"), deferred_source(2, [&] { return "c" + std::to_string(++made); })});
  EXPECT_EQ(source->read(0, 2), "ab");
  EXPECT_EQ(made, 0);
  EXPECT_EQ(source->read(1, 3), "bc1");
  EXPECT_EQ(source->read(3, 1), "1");
}

TEST(Unicode, Utf16IsKnownByItsMark) {
  using namespace std::string_view_literals;
  EXPECT_EQ(unicode::decode("\xFF\xFE/\0\xE9\0\x3D\xD8\x00\xDE"sv), "\uFEFF/é\U0001F600");
  EXPECT_EQ(unicode::decode("\xFE\xFF\0/\0\xE9\xD8\x3D\xDE\x00"sv), "\uFEFF/é\U0001F600");
  EXPECT_EQ(unicode::decode("\xFF\xFE/\0x"sv), "\uFEFF/") << "cut off in the middle of a unit";
  EXPECT_EQ(unicode::decode("/\0\xE9\0"sv), "/\0\xE9\0"sv);
}

}  // namespace
}  // namespace rpathfix
