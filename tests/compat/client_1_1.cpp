// A client written against release 1.1, which uses all that it added to the C++ API. A change that breaks
// it or client_1_1.jsonl breaks somebody's program, and needs an upgrade step in CHANGELOG.md.
// usage: client_1_1 SYSROOT

#include <cstddef>
#include <exception>
#include <iostream>
#include <string>
#include <type_traits>
#include <vector>

#include <rpathfix/rpathfix.h>

namespace {

using namespace rpathfix;

/// Compiles only while each of these accessors can be called on a const handle, and gives this type.
template <typename Result, typename Handle, typename... Accessors>
constexpr bool give(Accessors... /*accessors*/) {
  return (std::is_same_v<std::invoke_result_t<Accessors, const Handle&>, Result> && ...);
}

using Text = const std::string&;
template <typename Item>
using List = const std::vector<Item>&;
using Texts = List<std::string>;
using Steps = List<std::vector<std::string>>;

static_assert(give<Text, LoadCommand>(&LoadCommand::name) && give<std::size_t, LoadCommand>(&LoadCommand::size));
static_assert(give<Texts, LoadCommand>(&LoadCommand::details) && give<bool, Symbol>(&Symbol::weak));
static_assert(give<Text, Symbol>(&Symbol::name, &Symbol::demangled, &Symbol::library));
static_assert(give<Text, Slice>(&Slice::signature, &Slice::signature_detail) && give<Text, Image>(&Image::format));
static_assert(give<List<LoadCommand>, Slice>(&Slice::load_commands));
static_assert(give<List<Symbol>, Slice>(&Slice::imports, &Slice::exports));

static_assert(give<Text, Attempt>(&Attempt::place, &Attempt::broken_link_to));
static_assert(give<Text, Failure>(&Failure::demangled, &Failure::absent_library));
static_assert(give<bool, Failure>(&Failure::is_unsigned) && give<List<Failure>, Trace>(&Trace::all_failures));

static_assert(give<Text, Place>(&Place::folder, &Place::outcome, &Place::link_target));
static_assert(give<Text, Cure>(&Cure::purpose, &Cure::basis) && give<bool, Cure>(&Cure::is_transaction));
static_assert(give<Steps, Cure>(&Cure::steps) && give<Texts, Cure>(&Cure::commands));
static_assert(give<Text, Finding>(&Finding::environment, &Finding::archive, &Finding::symbol, &Finding::risk,
                                  &Finding::no_fix_reason));
static_assert(give<Texts, Finding>(&Finding::affected_names, &Finding::versions, &Finding::details));
static_assert(give<List<Place>, Finding>(&Finding::places) && give<List<Cure>, Finding>(&Finding::cures));
static_assert(give<Text, Report>(&Report::subject, &Report::macos, &Report::home));
static_assert(give<Texts, Report>(&Report::frozen) && give<std::size_t, Report>(&Report::checked, &Report::ignored));

static_assert(give<Text, Dependent>(&Dependent::path, &Dependent::package));
static_assert(give<Texts, Dependent>(&Dependent::through, &Dependent::required_by));
static_assert(give<Text, Library>(&Library::path, &Library::load_path, &Library::package, &Library::prefix));
static_assert(give<List<Dependent>, Library>(&Library::needed_by));

static_assert(give<Text, PackageChange>(&PackageChange::name, &PackageChange::old_version, &PackageChange::old_build,
                                        &PackageChange::old_channel, &PackageChange::new_version,
                                        &PackageChange::new_build, &PackageChange::new_channel));
static_assert(give<bool, PackageChange>(&PackageChange::requested) && give<bool, Preview>(&Preview::broken));
static_assert(give<Text, Preview>(&Preview::prefix) && give<List<PackageChange>, Preview>(&Preview::changes));
static_assert(give<List<Finding>, Preview>(&Preview::findings, &Preview::mended));
static_assert(give<Texts, Preview>(&Preview::unseen, &Preview::notes) && give<Steps, Preview>(&Preview::way_back));

static_assert(give<Text, Change>(&Change::kind) && give<bool, Change>(&Change::skipped));
static_assert(give<Text, EnvironmentPlan>(&EnvironmentPlan::prefix, &EnvironmentPlan::name, &EnvironmentPlan::macos));
static_assert(give<Texts, EnvironmentPlan>(&EnvironmentPlan::risks, &EnvironmentPlan::altered_packages,
                                           &EnvironmentPlan::dependants));
static_assert(give<List<Change>, EnvironmentPlan>(&EnvironmentPlan::changes));
static_assert(give<std::size_t, EnvironmentPlan>(&EnvironmentPlan::checked));
static_assert(give<List<EnvironmentPlan>, Plan>(&Plan::environments) && give<bool, EditedFile>(&EditedFile::dry_run));

void print_documents(const std::string& sysroot) {
  const Options options = {.prefix = "/Users/a/miniforge3",
                           .sysroot = sysroot,
                           .variables = {{"HOME", "/Users/a"}},
                           .cwd = "/Users/a/miniforge3",
                           .macos = "14.0",
                           .ignore = {"missing-rpath:share/*"},
                           .no_host = false,
                           .refused = {},
                           .ignore_dyld_variables = true};
  const Inspector inspector(options);
  const Report report = inspector.check({"tool"});
  const Image image = inspector.show("lib/libfoo.1.dylib", {.symbols = true});
  const std::vector<Library> libraries = inspector.why("libfoo");
  const Preview preview = inspector.preview(
      R"({"actions": {"PREFIX": "/Users/a/miniforge3", "UNLINK": [{"name": "tool", "version": "1.0", "build": "0"}]}})");
  const Plan plan = inspector.plan_only(report, {report.findings().at(0)}, {.unsafe = false});
  std::cout << to_json(report) << to_json(image) << to_json(libraries) << to_json(preview)
            << to_json(plan, {}, {{.command = {"conda", "remove", "tool"}, .preview = preview, .applied = false}})
            << to_json(edit_files({"bin/tool"}, {Edit::clear_zero_fill_offsets(), Edit::add_rpath("/a")},
                                  {.dry_run = true}, options));

  // These are for people, or have no JSON.
  std::cerr << newest_macos() << to_markdown(report) << to_text(report.findings()) << to_text(image)
            << to_text(libraries) << to_text(preview) << shell_command({"a b"}) << inspector.images().size()
            << inspector.owner("bin/tool") << preview.mends(report.findings().at(0))
            << settings_problems(options).size();

  const std::string id = apply(plan).at(0).id();
  std::cout << to_json(std::vector{undo_skipping_changed(options, id)});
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
