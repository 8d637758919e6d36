#include "package/prefix_move.h"

#include <gmock/gmock.h>

#include "rpathfix/error.h"

namespace rpathfix::package {
namespace {

std::string moved_text(const std::string& from, const std::string& to, const std::string& text) {
  return PrefixMove({from}, to).moved_text(text);
}

std::string moved_binary(const std::string& to, const std::string& bytes, std::size_t placeholder_size = 255) {
  const SourcePtr moved = PrefixMove({"/old"}, to).moved_binary(memory_source(bytes), placeholder_size);
  return moved->read(0, moved->size());
}

std::string padded(std::string text, std::size_t size) {
  text.resize(size, '\0');
  return text;
}

TEST(PrefixMove, ReplacesItWhereAPathStartsWithIt) {
  EXPECT_EQ(moved_text("/old", "/new", "/old -L/old/lib '/old':/old/bin file:///old ${X:-/old} \\n/old\n"),
            "/new -L/new/lib '/new':/new/bin file:///new ${X:-/new} \\n/new\n");
}

TEST(PrefixMove, LeavesOtherPathsThatHoldIt) {
  const std::string text = "/older /old-2 /old.bak /very/old ~/old $HOME/old ${HOME}/old $(DESTDIR)/old /old\xC3\xA9";
  EXPECT_EQ(moved_text("/old", "/new", text), text);
  EXPECT_EQ(PrefixMove({"/old"}, "/new").old_prefix_in(*memory_source(text)), "");
}

TEST(PrefixMove, IsDoneOnceWhenOnePrefixHoldsTheOther) {
  for (const std::string to : {"/old/envs/lab", "/Users/a/old", "/old copy"}) {
    const std::string once = moved_text("/old", to, "A='/old/lib'");
    EXPECT_EQ(once, "A='" + to + "/lib'");
    EXPECT_EQ(moved_text("/old", to, once), once);
  }
  EXPECT_EQ(moved_text("/a/b", "/a", "/a/b/lib /a/lib"), "/a/lib /a/lib");
}

TEST(PrefixMove, KeepsTheNewPathFromBecomingCode) {
  EXPECT_THROW(moved_text("/old", "/it's", "prefix = '/old'\n"), Error);
  EXPECT_THROW(moved_text("/old", "/$(id)", "#!/bin/sh\nA=\"/old\"\n"), Error);
  EXPECT_THROW(moved_text("/old", "/my lab", "#!/bin/sh\nA=/old/lib\n"), Error);
  EXPECT_EQ(moved_text("/old", "/my lab", "#!/bin/sh\nA=\"/old/lib\"\n"), "#!/bin/sh\nA=\"/my lab/lib\"\n");
  EXPECT_EQ(moved_text("/old", "/my lab", "#!/old/bin/python3 -s\n"), "#!/usr/bin/env python3 -s\n");
}

TEST(PrefixMove, ABinaryKeepsItsSizeAndItsOtherStrings) {
  const std::string file = padded("x", 2) + padded("/old/a:/old/b", 40) + "next";
  EXPECT_EQ(moved_binary("/n", file), padded("x", 2) + padded("/n/a:/n/b", 40) + "next");
  EXPECT_EQ(moved_binary("/much/longer", file), padded("x", 2) + padded("/much/longer/a:/much/longer/b", 40) + "next");
}

TEST(PrefixMove, MachineCodeBeforeAStringIsNoPartOfItsPath) {
  const std::string code = "\xE9$\xFE\xFF\xFF";
  EXPECT_EQ(moved_binary("/new", padded(code + "/old/as", 20)), padded(code + "/new/as", 20));
}

TEST(PrefixMove, AStringGrowsOnlyIntoThePaddingOfItsPlaceholder) {
  EXPECT_EQ(moved_binary("/old2", padded("/old", 6) + "next"), padded("/old2", 6) + "next");
  EXPECT_THROW(moved_binary("/old22", padded("/old", 6) + "next"), Error);
  EXPECT_THROW(moved_binary("/old22", padded("/old", 100), 5), Error);
  EXPECT_THROW(moved_binary("/n", "/old"), Error);
}

}  // namespace
}  // namespace rpathfix::package
