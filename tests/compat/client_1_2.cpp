// A client written against release 1.2, which uses what it added to the C++ API. A change that breaks it or
// client_1_2.jsonl breaks somebody's program, and needs an upgrade step in CHANGELOG.md.
// usage: client_1_2 SYSROOT

#include <cstddef>
#include <exception>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

#include <rpathfix/rpathfix.h>

namespace {

using namespace rpathfix;

/// Compiles only while each of these members can be called on such a handle, and gives this type.
template <typename Result, typename Handle, typename... Members>
constexpr bool give(Members... /*members*/) {
  return (std::is_same_v<std::invoke_result_t<Members, Handle&>, Result> && ...);
}

using Text = const std::string&;
template <typename Item>
using List = const std::vector<Item>&;
using Words = std::vector<std::string>;

using Checked = const CheckedEnvironment;
static_assert(give<Text, Checked>(&Checked::prefix, &Checked::name, &Checked::python, &Checked::arch));
static_assert(give<bool, Checked>(&Checked::broken) && give<std::size_t, Checked>(&Checked::checked));
static_assert(give<List<CheckedEnvironment>, const Report>(&Report::envs) && give<bool, const Cure>(&Cure::is_repair));
static_assert(give<Text, const Library>(&Library::kind, &Library::environment));
static_assert(give<List<Words>, const Repair>(&Repair::way_back));

static_assert(give<Text, const BundledLibrary>(&BundledLibrary::path, &BundledLibrary::source,
                                               &BundledLibrary::package));
static_assert(give<Text, const Bundle>(&Bundle::path) && give<bool, const Bundle>(&Bundle::broken, &Bundle::applied));
static_assert(give<List<std::string>, const Bundle>(&Bundle::edited, &Bundle::notes));
static_assert(give<List<BundledLibrary>, const Bundle>(&Bundle::libraries));
static_assert(give<List<Finding>, const Bundle>(&Bundle::findings) &&
              give<List<Words>, const Bundle>(&Bundle::signing));

static_assert(give<List<Cure>, const BuildSearch>(&BuildSearch::cures));
static_assert(give<List<PackageChange>, const BuildSearch>(&BuildSearch::changes));
static_assert(give<List<Words>, const BuildSearch>(&BuildSearch::installs));
static_assert(give<List<std::string>, const BuildSearch>(&BuildSearch::notes));
static_assert(give<std::size_t, const BuildSearch>(&BuildSearch::listings, &BuildSearch::downloads));

static_assert(std::is_constructible_v<ClientGuard, Finding, Cure, Options>);
static_assert(give<Words, ClientGuard>(&ClientGuard::preparations) && give<void, ClientGuard>(&ClientGuard::prepare));
static_assert(give<int, ClientGuard>(&ClientGuard::lock) && give<ClientOutcome, ClientGuard>(&ClientGuard::end));
static_assert(std::is_invocable_r_v<std::vector<Words>, decltype(&ClientGuard::begin), ClientGuard&, Preview>);
static_assert(std::is_invocable_r_v<Preview, decltype([](const Inspector& inspector, const BuildSearch& search) {
                                      return inspector.preview(search, Words());
                                    }),
                                    Inspector, BuildSearch>);

void print_documents(const std::string& sysroot) {
  const Options options = {.sysroot = sysroot,
                           .variables = {{"HOME", "/Users/a"}},
                           .macos = "14.0",
                           .standalone = false,
                           .prefixes = {"/Users/a/miniforge3"},
                           .names = {"base"}};
  const Inspector inspector(options);
  const Report report = inspector.check();
  const std::vector<Build> builds =
      builds_in(R"({"tool": [{"name": "tool", "version": "2.0", "build": "0", "subdir": "osx-arm64"}]})");
  const Catalog catalog = {.list = [](const BuildQuery& /*query*/) { return std::vector<Build>(); },
                           .fetch = [](const Build& /*build*/, List<Words> /*commands*/) { return std::string(); },
                           .scratch = "",
                           .max_downloads = 0,
                           .max_bytes = 0};
  const BuildSearch search = inspector.search(report.findings(), catalog);
  const std::vector<EditedFile> edited =
      edit_files({"/Users/a/miniforge3/bin/tool"}, {Edit::drop_duplicate_rpaths()}, {.dry_run = true}, options);
  std::cout << to_json(report) << to_json(inspector.why("tool")) << to_json(builds) << to_json(edited)
            << to_json(bundle("/pen", {.into = "libs", .dry_run = true}, options));

  // These are for people, or tell how the search went about it.
  std::cerr << to_github(report) << to_text(report, {.no_fix_reasons = true, .quiet = true, .lists_envs = true})
            << to_text(search) << to_json(search) << to_text(edited) << to_text(rules()) << to_text(rules().front())
            << to_text(ClientOutcome{.changes = {}, .way_back = {}, .is_as_planned = true}) << client_complaint("no");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  print_documents(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
