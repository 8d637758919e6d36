// The C API, and what its caller can get wrong. tests/compat has a C program that checks and repairs.
#include "rpathfix/c.h"

#include <stdexcept>

#include <boost/json/parse.hpp>

#include "handles.h"
#include "support/archive_writer.h"
#include "support/judge.h"

namespace rpathfix::test {
namespace {

using testing::HasSubstr;

class CApi : public WithSmallMac {
 protected:
  CApi() { mac.add_tool(); }
  ~CApi() override {
    rpathfix_inspector_free(base);
    for (rpathfix_result* result : results) rpathfix_result_free(result);
  }

  rpathfix_result** next() { return &results.emplace_back(); }
  std::string json() const { return rpathfix_result_json(results.back()); }
  std::string text() const { return rpathfix_result_text(results.back()); }
  /// Through a strict parser.
  boost::json::value field(const char* pointer) const { return boost::json::parse(json()).at_pointer(pointer); }

  std::string options(const std::string& more = "") const {
    return R"({"sysroot": ")" + mac.root() + R"(", "prefix": "/Users/a/miniforge3")" + more + "}";
  }

  int open(const std::string& more = "", rpathfix_progress progress = nullptr) {
    rpathfix_inspector_free(base);
    return rpathfix_inspector_new(options(more).c_str(), progress, nullptr, &base, next());
  }

  const rpathfix_result* check() {
    EXPECT_EQ(open(), RPATHFIX_OK);
    EXPECT_EQ(rpathfix_check(base, nullptr, next()), RPATHFIX_OK);
    return results.back();
  }

  rpathfix_inspector* base = nullptr;
  std::vector<rpathfix_result*> results;
};

TEST_F(CApi, ABadRequestIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(, "quik": true)", "'quik'"},
      {R"(, "quick": "yes")", "'quick'"},
      {R"(, "jobs": -1)", "'jobs'"},
      {R"(, "ignore": "missing-rpath")", "'ignore'"},
      {R"(, "cwd": "/a\u0000b")", "NUL"},
      {R"(, "variables": {"A": 1})", "'variables'"},
      {",", "not JSON"},
      {R"(, "cwd": )" + std::string(100000, '['), "not JSON"}};
  for (const auto& [more, cause] : cases) {
    EXPECT_EQ(open(more), RPATHFIX_BAD_OPTION) << cause;
    EXPECT_EQ(base, nullptr);
    EXPECT_THAT(json(), testing::AllOf(HasSubstr(R"("code":"bad-option")"), HasSubstr(cause)));
  }
  ASSERT_EQ(open(), RPATHFIX_OK);
  EXPECT_EQ(results.back(), nullptr);
  EXPECT_EQ(rpathfix_check(base, "[]", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_why(base, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_trace(base, R"({"file": "a", "dlopen": "b"})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_preview(base, "{", 1, next()), RPATHFIX_MALFORMED);
}

TEST_F(CApi, NullAndTheWrongKindOfResultAreRefused) {
  ASSERT_EQ(open(), RPATHFIX_OK);
  EXPECT_EQ(rpathfix_inspector_new(nullptr, nullptr, nullptr, nullptr, nullptr), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_check(nullptr, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_explain(base, nullptr, 1, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_apply(nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_check(base, nullptr, nullptr), RPATHFIX_OK);
  ASSERT_EQ(rpathfix_check(base, nullptr, next()), RPATHFIX_OK);
  const rpathfix_result* report = results.back();
  EXPECT_EQ(rpathfix_apply(report, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_plan(base, report, R"({"findings": [1]})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_STREQ(rpathfix_result_text(results.back()), "the report has no finding 1\n");
  EXPECT_STREQ(rpathfix_result_json(nullptr), "");
  EXPECT_EQ(rpathfix_render(nullptr, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_render(report, R"({"format": "dot"})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_render(report, R"({"format": "html"})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_search(base, report, nullptr, nullptr, nullptr, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_preview_search(base, report, R"({"plans": []})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_plan_after(base, report, nullptr, 1, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_plan_after(base, report, &report, 1, nullptr, next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_plan(base, report, R"({"failed_cures": [[0]]})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_plan(base, report, R"({"failed_cures": [[0, 9]]})", next()), RPATHFIX_BAD_OPTION);
  EXPECT_EQ(rpathfix_reply_set(nullptr, "{}"), RPATHFIX_BAD_OPTION);
}

TEST_F(CApi, NoExceptionGetsOut) {
  ASSERT_EQ(open("", [](void*, const char*, size_t, size_t) -> int { throw std::logic_error("mine"); }), RPATHFIX_OK);
  EXPECT_EQ(rpathfix_check(base, nullptr, next()), RPATHFIX_INTERNAL);
  EXPECT_THAT(json(), HasSubstr("mine"));
}

TEST_F(CApi, APathNeedNotBeUtf8) {
  ASSERT_EQ(open(), RPATHFIX_OK);
  EXPECT_EQ(rpathfix_show(base, "{\"file\": \"/caf\xe9\"}", next()), RPATHFIX_NOT_FOUND);
  EXPECT_THAT(rpathfix_result_text(results.back()), HasSubstr("/caf\\xe9"));
}

TEST_F(CApi, BytesThatAreNotUtf8AreGivenApart) {
  const std::string edits = "[\"add_rpath\", \"/\uFFFD\"], [\"add_rpath\", \"/\\\\xe9\"], [\"add_rpath\", \"/\xe9\"]";
  const std::string request = R"({"files": [")" + SmallMac::tool + R"("], "edits": [)" + edits + "]}";
  ASSERT_EQ(rpathfix_edit(options().c_str(), request.c_str(), next()), RPATHFIX_OK) << json();
  EXPECT_THAT(json(), testing::Not(HasSubstr("exact_bytes")));
  ASSERT_EQ(open(), RPATHFIX_OK);
  ASSERT_EQ(rpathfix_image(base, R"({"file": "/Users/a/miniforge3/bin/tool"})", next()), RPATHFIX_OK);
  EXPECT_EQ(field("/slices/0/rpaths"), boost::json::array({"/\uFFFD", "/\\xe9", "/\uFFFD"}));
  EXPECT_EQ(field("/exact_bytes"), boost::json::parse(R"({"/slices/0/rpaths/2": "2fe9"})"));
}

TEST_F(CApi, MakesEachKindOfEditInSeveralFilesAndSigns) {
  const std::string before =
      link_dylib({.id = "old", .needs = {{"/x/libz.dylib"}}, .rpaths = {"/a", "/b", "/same", "/same"}});
  mac.write("/app/a.dylib", before);
  mac.write("/app/b.dylib", before);
  const auto edit = [&](const std::string& fields) {
    return rpathfix_edit(options(R"(, "cwd": "/app")").c_str(), ("{" + fields + "}").c_str(), next());
  };
  const std::string both = R"("files": ["a.dylib", "b.dylib"], "edits": [["drop_duplicate_rpaths"],
      ["add_rpath", "/d"], ["delete_rpath", "/a"], ["change_rpath", "/b", "/c"],
      ["change_load_path", "/x/libz.dylib", "@rpath/libz.dylib"])";
  ASSERT_EQ(edit(both + R"(], "dry_run": true)"), RPATHFIX_OK) << json();
  EXPECT_EQ(text(), "/app/a.dylib would be changed.\n/app/b.dylib would be changed.\nNothing was changed.\n");
  for (const char* wrong : {R"(, ["add_rpath"]])", R"(, ["rpath", "/e"]])", ", []]"})
    EXPECT_EQ(edit(both + wrong), RPATHFIX_BAD_OPTION) << wrong;
  EXPECT_EQ(mac.read("/app/a.dylib"), before);

  ASSERT_EQ(edit(both + "]"), RPATHFIX_OK) << json();
  ASSERT_EQ(edit(R"("files": ["b.dylib"], "edits": [["change_install_name", "new"]])"), RPATHFIX_OK);
  const Slice slice = inspector().image("/app/b.dylib").slices().at(0);
  EXPECT_THAT(slice.rpaths(), testing::ElementsAre("/c", "/same", "/d"));
  EXPECT_EQ(slice.dependencies().at(0).load_path(), "@rpath/libz.dylib");
  EXPECT_EQ(slice.install_name(), "new");
  EXPECT_TRUE(signature_is_valid(mac.read("/app/a.dylib")));

  mac.write("/app/stale.dylib", std::string(before).replace(before.find("/same"), 5, "/else"));
  ASSERT_FALSE(signature_is_valid(mac.read("/app/stale.dylib")));
  ASSERT_EQ(edit(R"("files": ["stale.dylib"])"), RPATHFIX_OK);
  EXPECT_TRUE(signature_is_valid(mac.read("/app/stale.dylib")));
}

TEST_F(CApi, AnswersAsCppDoes) {
  const rpathfix_result* report = check();
  const Report same = Inspector({.prefix = SmallMac::prefix, .sysroot = mac.root()}).check();
  ASSERT_EQ(rpathfix_render(report, R"({"format": "github"})", next()), RPATHFIX_OK);
  EXPECT_EQ(text(), to_github(same));
  ASSERT_EQ(rpathfix_render(report, R"({"verbose": true, "color": true})", next()), RPATHFIX_OK);
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("macOS looked in"), HasSubstr("\x1b[")));
  ASSERT_EQ(rpathfix_owner(base, R"({"file": "/Users/a/miniforge3/bin/tool"})", next()), RPATHFIX_OK);
  EXPECT_EQ(field("/package"), "tool");
  ASSERT_EQ(rpathfix_environments(options().c_str(), next()), RPATHFIX_OK);
  EXPECT_EQ(field("/envs/0/name"), "base");
  ASSERT_EQ(rpathfix_rules(nullptr, next()), RPATHFIX_OK);
  EXPECT_EQ(json(), to_json(rules()));
  EXPECT_EQ(rpathfix_rules(R"({"name": "absent"})", next()), RPATHFIX_NOT_FOUND);
  EXPECT_EQ(rpathfix_newest_macos(), newest_macos());
}

/// The tool wants libfoo.0.dylib, which only the catalog's libfoo 0.9 has.
class CApiSearch : public CApi {
 protected:
  CApiSearch() {
    mac.write(SmallMac::tool, link_program({.needs = {{"@rpath/libfoo.0.dylib"}}, .rpaths = {"@loader_path/../lib"}}),
              0755);
    mac.write(SmallMac::prefix + "/conda-meta/tool-1.0-0.json", R"({"name": "tool", "version": "1.0", "build": "0",
        "subdir": "osx-arm64", "files": ["bin/tool"], "depends": ["libfoo"]})");
  }

  static int list(void* /*context*/, const char* question, rpathfix_reply* reply) {
    const std::string_view printed = R"({"libfoo": [{"name": "libfoo", "version": "0.9", "build": "0",
        "subdir": "osx-arm64", "channel": "conda-forge"}]})";
    EXPECT_FALSE(boost::json::parse(question).at("commands").as_array().empty());
    rpathfix_result* builds = nullptr;
    EXPECT_EQ(rpathfix_builds_in(printed.data(), printed.size(), &builds), RPATHFIX_OK);
    const int status = rpathfix_reply_set(reply, rpathfix_result_json(builds));
    rpathfix_result_free(builds);
    return status;
  }

  static int fetch(void* context, const char* question, rpathfix_reply* reply) {
    EXPECT_EQ(boost::json::parse(question).at_pointer("/build/version"), "0.9");
    const MemberList files = {{"lib/libfoo.0.dylib", link_dylib({.id = "@rpath/libfoo.0.dylib"})}};
    for (const MemberList& part : {files, info_for(files, {.name = "libfoo", .version = "0.9"})}) {
      for (const Member& file : part) static_cast<SmallMac*>(context)->write("/got/libfoo/" + file.name, file.content);
    }
    return rpathfix_reply_set(reply, R"({"path": "/got/libfoo"})");
  }

  int search(rpathfix_catalog lister, rpathfix_catalog fetcher, const char* request = nullptr) {
    const rpathfix_result* report = check();
    return rpathfix_search(base, report, request, lister, fetcher, &mac, next());
  }
};

TEST_F(CApiSearch, FindsABuildThroughTheCallersFunctions) {
  ASSERT_EQ(search(list, fetch, R"({"max_downloads": 0})"), RPATHFIX_OK) << json();
  EXPECT_EQ(field("/downloads"), 0);
  ASSERT_EQ(search(list, fetch), RPATHFIX_OK) << json();
  EXPECT_EQ(field("/changes/0/new_version"), "0.9") << json();
  EXPECT_EQ(field("/cures/0/basis"), "simulated");
}

TEST_F(CApiSearch, ACatalogMayFailOrCancel) {
  const rpathfix_catalog offline = [](void*, const char*, rpathfix_reply* reply) -> int {
    rpathfix_reply_set(reply, "the cable is cut");
    return RPATHFIX_IO;
  };
  ASSERT_EQ(search(offline, nullptr), RPATHFIX_OK);
  EXPECT_THAT(json(), HasSubstr("the cable is cut"));
  EXPECT_EQ(search(list, [](void*, const char*, rpathfix_reply*) -> int { return RPATHFIX_CANCELLED; }),
            RPATHFIX_CANCELLED);
  EXPECT_EQ(search([](void*, const char*, rpathfix_reply*) -> int { throw 1; }, nullptr), RPATHFIX_INTERNAL);
}

TEST_F(CApiSearch, AReplyThatCannotBeReadIsNotTakenForAnEmptyChannel) {
  const rpathfix_catalog say = [](void* text, const char*, rpathfix_reply* reply) {
    return rpathfix_reply_set(reply, static_cast<std::string*>(text)->c_str());
  };
  const rpathfix_result* report = check();
  for (std::string reply : {"", "[", R"({"builds": [1]})", R"({"builds": [{"name": "a"}]})",
                            R"({"builds": [{"name": "a", "version": "1", "sise": 1}]})"}) {
    EXPECT_EQ(rpathfix_search(base, report, nullptr, say, nullptr, &reply, next()), RPATHFIX_BAD_OPTION) << reply;
    EXPECT_THAT(text(), HasSubstr("the catalog's reply"));
  }
}

}  // namespace
}  // namespace rpathfix::test
