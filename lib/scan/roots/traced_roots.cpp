#include "scan/roots/traced_roots.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "scan/records/losses.h"
#include "scan/roots/imported_files.h"
#include "scan/roots/named_files.h"
#include "scan/roots/preloading.h"
#include "scan/roots/recorded_roots.h"
#include "scan/simulator.h"
#include "scan/survey.h"

namespace rpathfix::scan {
namespace {

/// The first is what the user most likely means. A lost program may have been a script.
enum class Choice : std::uint8_t { namesake, modules, libraries, program, required_modules, lost_program };

/// Spares the listing of the whole environment, and for the name of one module, the records too.
bool lacks_listed_binary(const ActivatedEnv& env, const std::string& start) {
  return start.ends_with('/') &&
         std::ranges::any_of(listed_binaries_in(env, start.substr(0, start.size() - 1)),
                             [&](const std::string& file) { return !env.disk().resolve(file); });
}

std::vector<Root> lost_roots_of(const ActivatedEnv& env, const std::string& name) {
  std::vector<Root> roots;
  for (const LostFile& file : env.lost_files()) {
    const bool is_binary = file.need == Need::library || file.need >= Need::module;
    if (!is_binary || file.how == LostFile::How::diverted || !env.named_files({name}).is_own(file.path)) continue;
    if (std::optional<Root> root = named_root(env, file.path)) {
      if (file.need == Need::module) root->kind = Root::Kind::module;
      root->is_lost = true;
      roots.push_back(std::move(*root));
    }
  }
  return roots;
}

Choice choice_of(const ActivatedEnv& env, const std::string& name, const Root& root) {
  if (!env.named_files({name}).is_own(root.path)) return Choice::required_modules;
  if (root.kind != Root::Kind::program) return root.kind == Root::Kind::module ? Choice::modules : Choice::libraries;
  const std::string namesake = path::join(env.prefix(), "bin/" + name);
  if (root.path == namesake || root.path == env.disk().resolve(namesake).path) return Choice::namesake;
  return root.is_lost ? Choice::lost_program : Choice::program;
}

}  // namespace

std::vector<Root> modules_of_import(const ActivatedEnv& env, const std::string& name) {
  const ImportedFiles found = imported_files(env, name);
  if (!found.outside.empty()) return {};
  dyld::Settings searches_alone = env.settings();
  searches_alone.check_symbols = searches_alone.check_signatures = false;
  const Simulator simulator(env.machine(), searches_alone);
  const Preloading preloading(env, simulator);
  std::vector<Root> modules;
  for (const std::string& file : found.files) {
    const fs::Resolved& real = env.disk().resolve(file);
    std::optional<Root> root = real.is_file() && file.ends_with(".so") ? root_for(env, real.path, false) : std::nullopt;
    if (!root || root->kind != Root::Kind::module || root->optional || root->host_is_app) continue;
    preloading.run(*root);  // As a check does, or torchvision would seem broken without torch.
    modules.push_back(std::move(*root));
  }
  const auto may_have_lost = [&](const std::string& start) { return lacks_listed_binary(env, start); };
  if (modules.empty() || std::ranges::none_of(found.starts, may_have_lost)) return modules;
  for (Root& lost : lost_roots_of(env, name)) {
    if (lost.kind == Root::Kind::module) modules.push_back(std::move(lost));
  }
  return modules;
}

std::vector<Root> roots_of_package(const ActivatedEnv& env, const std::string& name) {
  std::vector<Root> roots = survey(env, {.names = {name}}).roots;
  for (Root& lost : lost_roots_of(env, name)) roots.push_back(std::move(lost));
  std::map<Choice, std::vector<Root>> choices;
  for (Root& root : roots) {
    const Choice choice = choice_of(env, name, root);
    const bool is_site_module = root.kind == Root::Kind::module && !text::contains(root.path, "/lib-dynload/");
    if (root.optional || (choice == Choice::required_modules && !is_site_module)) continue;
    std::vector<Root>& alike = choices[choice];
    // A trace is of one program.
    if (alike.empty() || (root.kind != Root::Kind::program && (root.is_lost || root.host == alike.front().host)))
      alike.push_back(std::move(root));
  }
  return choices.empty() ? std::vector<Root>() : std::move(choices.begin()->second);
}

}  // namespace rpathfix::scan
