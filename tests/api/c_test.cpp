// What a caller of the C API can get wrong. tests/compat has a C program that gets it right.
#include "rpathfix/c.h"

#include <stdexcept>

#include "handles.h"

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

  int open(const std::string& more = "", rpathfix_progress progress = nullptr) {
    const std::string options = R"({"sysroot": ")" + mac.root() + R"(", "prefix": "/Users/a/miniforge3")" + more + "}";
    rpathfix_inspector_free(base);
    return rpathfix_inspector_new(options.c_str(), progress, nullptr, &base, next());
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

}  // namespace
}  // namespace rpathfix::test
