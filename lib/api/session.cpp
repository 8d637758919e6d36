#include "api/session.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include <boost/filesystem/operations.hpp>

#include "api/progress.h"
#include "base/fail.h"
#include "base/lists.h"
#include "base/path.h"
#include "diagnose/rule.h"
#include "dyld/profile.h"
#include "dyld/this_mac.h"
#include "env/places/discovery.h"
#include "fs/disk_view.h"

#ifdef __APPLE__
#include <crt_externs.h>
#else
#include <unistd.h>
#endif

namespace rpathfix::api {
namespace {

Variables process_variables() {
#ifdef __APPLE__
  char** entry = *_NSGetEnviron();  // A dylib has no `environ`.
#else
  char** entry = environ;
#endif
  Variables variables;
  for (; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string from_folder(const std::string& folder, const std::string& given) {
  return path::is_absolute(given) ? given : path::join(folder, given);
}

std::string working_directory(const Options& options) {
  boost::system::error_code gone;
  std::string ours = options.sysroot.empty() ? boost::filesystem::current_path(gone).string() : "";
  if (ours.empty()) ours = "/";
  return options.cwd.empty() ? ours : from_folder(ours, options.cwd);
}

Version target_macos(const std::string& given, const dyld::ThisMac& mac) {
  if (given.empty()) return mac.macos.value_or(dyld::Profile::newest());
  const std::optional<Version> version = Version::parse(given);
  if (!version) fail(errc::bad_option, "'{}' is not a macOS version; give one such as 15.4", given);
  const Version oldest = dyld::Profile::releases().front();
  if (*version < oldest) fail(errc::bad_option, "macOS {} is not simulated; the oldest is {}", given, oldest.str());
  return version->as_macos();
}

std::string checked_arch(const std::string& given) {
  constexpr auto known = std::to_array<std::string_view>({"", "arm64", "x86_64", "arm64e", "x86_64h"});
  if (std::ranges::find(known, given) == known.end()) {
    fail(errc::bad_option, "'{}' is not an architecture of macOS; give arm64 or x86_64", given);
  }
  return given;
}

scan::Ignored ignored_from(const std::string& entry) {
  const std::size_t colon = entry.find(':');
  scan::Ignored ignored{entry.substr(0, colon), colon == std::string::npos ? "" : entry.substr(colon + 1)};
  if (diagnose::rule_named(ignored.rule) == nullptr)
    fail(errc::bad_option, "there is no rule named '{}' to ignore", ignored.rule);
  // A variable that was not set must not come to mean every file.
  if (colon != std::string::npos && ignored.glob.empty())
    fail(errc::bad_option, "'{}' has no glob after its colon", entry);
  return ignored;
}

scan::Setup setup_for(const Options& options, const fs::Disk& disk) {
  const dyld::ThisMac mac = dyld::this_mac();
  scan::Setup setup;
  setup.dyld.macos = target_macos(options.macos, mac);
  setup.dyld.arch = checked_arch(options.arch);
  setup.dyld.cwd = working_directory(options);
  setup.dyld.check_symbols = setup.dyld.check_signatures = !options.quick;
  if (options.sysroot.empty()) {
    setup.dyld.ask_this_mac = mac.macos == setup.dyld.macos;
    setup.dyld.only_arch = mac.only_arch;
    setup.dyld.is_haswell = mac.is_haswell;
    setup.inherited = process_variables();
  }
  if (options.ignore_dyld_variables) {
    std::erase_if(setup.inherited, [](const auto& variable) { return variable.first.starts_with("DYLD_"); });
  }
  setup.given.insert(options.variables.begin(), options.variables.end());
  setup.jobs = setup.dyld.hashing_jobs = options.jobs;
  for (const std::string& entry : options.ignore) setup.ignored.push_back(ignored_from(entry));
  if (!options.host.empty()) {
    const fs::Resolved& host = disk.resolve(from_folder(setup.dyld.cwd, options.host));
    if (!host.is_file()) fail(errc::not_found, "the host program {} is not there", options.host);
    setup.host = host.path;
  }
  if (options.no_host && !options.host.empty()) fail(errc::bad_option, "give a host, or none, but not both");
  setup.no_host = options.no_host;
  for (const std::string& name : options.refused) {
    const fs::Resolved& file = disk.resolve(from_folder(setup.dyld.cwd, name));
    if (!file.is_file()) fail(errc::not_found, "the refused file {} is not there", name);
    setup.dyld.reported.refused_files.insert(file.path);
  }
  if (options.progress) {
    setup.progress = [callback = std::make_shared<ProgressCallback>(options.progress)](
                         const char* stage, std::size_t done, std::size_t total) {
      callback->report({.stage = stage, .done = done, .total = total});
    };
  }
  return setup;
}

Options with_one_choice(Options options) {
  const std::array ways = {!options.prefix.empty(), !options.name.empty(), options.all_envs,
                           !options.prefixes.empty() || !options.names.empty()};
  if (std::ranges::count(ways, true) > 1) {
    fail(errc::bad_option, "choose an environment by prefix, by name or all of them, and in one way only");
  }
  return options;
}

std::string prefix_meant_by(const scan::Machine& machine, const std::string& spelling) {
  const fs::Disk& disk = machine.disk();
  if (spelling.empty()) fail(errc::bad_option, "a prefix is empty");
  const std::string given = from_folder(machine.setup().dyld.cwd, spelling);
  if (std::optional<std::string> prefix = env::environment_meant_by(disk, given)) return std::move(*prefix);
  const fs::Resolved& real = disk.resolve(given);
  if (!real) fail(errc::not_found, "there is no environment at {}: no such folder", spelling);
  if (std::optional<std::string> prefix = env::workspace_environment(disk, real.path)) return std::move(*prefix);
  if (disk.resolve(real.path + "/pixi.toml") || disk.resolve(real.path + "/pixi.lock")) {
    fail(errc::not_found, "the pixi workspace {} has no default environment; run `pixi install`, or choose one with -n",
         spelling);
  }
  fail(errc::not_found, "{} is not an environment: it has no conda-meta, pyvenv.cfg or python", spelling);
}

std::vector<std::string> named_prefixes_of(const Options& options, const scan::Machine& machine) {
  std::vector<std::string> prefixes;
  for (const std::string& name : options.name.empty() ? options.names : std::vector{options.name}) {
    prefixes.push_back(
        env::environment_named(machine.disk(), machine.variables(), name, {.cwd = machine.setup().dyld.cwd}));
  }
  for (const std::string& given : options.prefix.empty() ? options.prefixes : std::vector{options.prefix})
    prefixes.push_back(prefix_meant_by(machine, given));
  sort_unique(prefixes);
  return prefixes;
}

}  // namespace

Session::Session(const Options& options)
    : options_(std::make_shared<const Options>(with_one_choice(options))),
      sysroot_(options.sysroot),
      view_(std::make_shared<fs::RecordingView>(fs::disk_view(sysroot_))),
      machine_(std::make_shared<scan::Machine>(view_, setup_for(options, fs::Disk(view_)))),
      named_prefixes_(named_prefixes_of(options, *machine_)),
      envs_(machine_, named_prefixes_.size() == 1 ? named_prefixes_.front() : "") {}

std::string Session::absolute(const std::string& path) const { return from_folder(machine_->setup().dyld.cwd, path); }

std::vector<std::string> Session::chosen_prefixes() const {
  if (options_->all_envs) {
    std::vector<std::string> all =
        env::find_environments(disk(), machine_->variables(), {.cwd = machine_->setup().dyld.cwd});
    if (all.empty()) fail(errc::not_found, "no conda, mamba or pixi environment was found");
    return all;
  }
  if (!named_prefixes_.empty()) return named_prefixes_;
  std::string prefix = envs_.default_prefix();
  if (prefix.empty()) {
    fail(errc::not_found, "no environment is active; activate one, or choose one with -p PREFIX or -n NAME");
  }
  return {std::move(prefix)};
}

void Session::refuse_several(std::string_view job) const {
  if (named_prefixes_.size() > 1)
    fail(errc::bad_option, "{} works on one environment, and {} were chosen", job, named_prefixes_.size());
}

std::shared_ptr<const scan::LoadGraph> Session::load_graph(const scan::ActivatedEnv& env) const {
  std::unique_lock lock(graphs_mutex_);
  if (const auto known = graphs_.find(&env); known != graphs_.end()) return known->second;
  // No Memo, whose lock would be held while the progress callback runs, and perhaps asks the same.
  lock.unlock();
  auto graph = std::make_shared<const scan::LoadGraph>(scan::load_graph_of(env));
  lock.lock();
  return graphs_.emplace(&env, std::move(graph)).first->second;
}

}  // namespace rpathfix::api
