#include "cure/commands.h"

#include <algorithm>
#include <map>

#include "base/escape.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "base/version.h"
#include "env/formats/reading.h"
#include "env/places/installation.h"
#include "env/places/locations.h"
#include "env/places/set_aside.h"
#include "env/records/match_spec.h"
#include "env/records/requirements.h"
#include "env/settings/channel.h"

namespace rpathfix::cure {
namespace {

bool is_pixi(Client client) { return client == Client::pixi || client == Client::pixi_global; }

/// The packages by installer, conda's first, each once.
std::map<Installer, Commands::Packages> by_installer(const Commands::Packages& packages) {
  std::map<Installer, Commands::Packages> groups;
  for (const Package* package : packages) {
    Commands::Packages& group = groups[package->installer];
    if (std::ranges::find(group, package) == group.end()) group.push_back(package);
  }
  return groups;
}

Words names_of(const Commands::Packages& packages) {
  Words names;
  for (const Package* package : packages) names.push_back(env::exact_spec({.name = package->name}));
  return names;
}

Words exact_specs_of(const Commands::Packages& packages) {
  Words specs;
  for (const Package* package : packages) specs.push_back(env::exact_spec(*package));
  return specs;
}

bool names_one_build(const std::string& spec) {
  const std::optional<env::MatchSpec> parsed = env::MatchSpec::parse(spec);
  return parsed && !parsed->build.empty() && !text::contains(parsed->build, "*");
}

Words pip_options_to_reinstall(Installer installer) {
  // The cache may hold the very wheel that is at fault.
  return installer == Installer::uv ? Words{"--reinstall", "--no-deps", "--no-cache"}
                                    : Words{"--force-reinstall", "--no-deps", "--no-cache-dir"};
}

template <typename Item>
std::vector<Item> operator+(std::vector<Item> items, std::vector<Item> more) {
  append(items, std::move(more));
  return items;
}

/// For a program that can write its list only to standard output.
Words into_file(const Words& command, const std::string& file) {
  return {"sh", "-c", escape::command(command) + " > " + escape::for_shell(file)};
}

}  // namespace

Commands::Commands(const Environment& environment, const Variables& variables, ClientDamage client_damage)
    : environment_(environment), variables_(variables), client_damage_(client_damage) {}

const env::ChannelSettings& Commands::settings() const {
  return settings_.get([&] { return env::ChannelSettings(environment_, variables_, client()); });
}

Client Commands::client() const {
  const Client own = environment_.client();
  if (client_damage_ == ClientDamage::none || (own != Client::conda && own != Client::mamba)) return own;
  const bool has_conda =
      environment_.disk().resolve(path::join(env::root_of(environment_.prefix()), "bin/conda")).is_file();
  return client_damage_ == ClientDamage::solver && (own == Client::conda || has_conda) ? Client::conda
                                                                                       : Client::micromamba;
}

std::string Commands::program() const {
  switch (client()) {
    case Client::conda:
      return "conda";
    case Client::mamba:
      return "mamba";
    case Client::micromamba:
      return "micromamba";
    case Client::pixi:
    case Client::pixi_global:
      return "pixi";
    case Client::uv:
      return "uv";
    case Client::pip:
      break;
  }
  return "pip";
}

bool Commands::is_before(Version release) const {
  const std::optional<Version> version = env::client_version(environment_, variables_, program());
  return version && *version < release;
}

bool Commands::may_be_mamba_1() const {
  if (client() != Client::mamba) return false;
  const std::optional<Version> version = env::client_version(environment_, variables_, "mamba");
  // mamba 1 is a part of conda, and never comes without it.
  return version ? *version < Version::of(2) : env::client_version(environment_, variables_, "conda").has_value();
}

Words Commands::solver_options() const {
  // Before conda 22.11 there was only the classic solver, and no such option.
  const bool classic =
      client_damage_ == ClientDamage::solver && client() == Client::conda && !is_before(Version::of(22, 11));
  return classic ? Words{"--solver", "classic"} : Words();
}

Words Commands::conda(const std::string& verb, Words arguments) const {
  return Words{program(), verb, "-p", environment_.prefix()} + solver_options() + std::move(arguments);
}

Words Commands::conda_install(const Request& request, Words arguments) const {
  Words options;
  // libmamba would settle a conflict by removing what the user installed. mamba 1 takes conda's options alone. With
  // --no-deps nothing is removed anyway, and the option would only forbid a state that is not consistent.
  const bool has_option = client() == Client::micromamba || (client() == Client::mamba && !is_before(Version::of(2)));
  if (has_option && !env::is_one_of("--no-deps", arguments)) options.emplace_back("--no-allow-uninstall");
  const bool takes_platform = client() == Client::micromamba;
  if (!request.subdir.empty() && takes_platform) append(options, {"--platform", request.subdir});
  // One build is the same wherever it is found, but for a range the order of the channels decides.
  const bool must_lead = !std::ranges::all_of(request.specs, names_one_build);
  for (const std::string& channel : request.channels) {
    const std::string option = channel.empty() ? "" : settings().option_for(channel, must_lead);
    if (!option.empty() && !option.starts_with('-') && !env::is_one_of(option, options))
      append(options, {"-c", option});
  }
  const Words command = conda("install", std::move(options) + std::move(arguments));
  // conda has no such option here, and finds nothing outside the subdir that it is set to, whatever the spec says.
  return request.subdir.empty() || takes_platform ? command : Words{"env", "CONDA_SUBDIR=" + request.subdir} + command;
}

std::string Commands::qualifier_for(const std::string& channel, const std::string& subdir) const {
  std::string spelling = channel.empty() ? "*" : channel;
  if (!is_pixi(client())) {
    spelling = settings().spelling_of(spelling);
  } else if (env::is_on_default_host(channel)) {
    spelling = env::Channel::parse(channel).name;  // pixi reads none of conda's settings.
  }
  // mamba 1 and conda's classic solver keep only the last name of a URL, and look for that on the default host.
  const bool takes_url =
      is_pixi(client()) || client() == Client::micromamba || (client() == Client::mamba && !may_be_mamba_1()) ||
      (client() == Client::conda && client_damage_ == ClientDamage::none && !is_before(Version::of(23, 10)));
  if (env::is_url(spelling) && !takes_url) spelling = subdir.empty() ? "" : "*";
  return spelling.empty() ? "" : (subdir.empty() ? spelling : path::join(spelling, subdir)) + "::";
}

bool Commands::must_be_told(const std::string& subdir, const std::string& replaced) const {
  const std::string chosen = settings().subdir();
  const std::string& usual = chosen.empty() ? replaced : chosen;
  return subdir.starts_with("osx-") && usual.starts_with("osx-") && subdir != usual;
}

Words Commands::pixi(const std::string& verb, Words arguments) const {
  const std::string& prefix = environment_.prefix();
  const std::string name(path::leaf(prefix));
  if (client() == Client::pixi_global) {
    if (verb == "update") return {"pixi", "global", "update", name};
    return Words{"pixi", "global", verb, "--environment", name} + std::move(arguments);
  }
  // The recorded manifest is out of date once the workspace has moved.
  std::string manifest = env::read_json(environment_.disk(), prefix + "/conda-meta/pixi")["manifest_path"].string();
  if (const std::string root = env::root_of(prefix); path::leaf(root) == ".pixi") {
    if (path::parent(manifest) != path::parent(root)) manifest = path::parent(root);
  }
  Words words = {"pixi", verb};
  if (!manifest.empty()) append(words, {"--manifest-path", manifest});
  // `add` and `remove` edit the manifest, which all environments share.
  if (verb == "reinstall" || verb == "update") append(words, {"--environment", name});
  return std::move(words) + std::move(arguments);
}

Words Commands::pip(Installer installer, const std::string& verb, Words arguments) const {
  std::string python = path::join(environment_.prefix(), "bin/python");
  // Such an installation often has only python3.
  if (environment_.kind() == env::Kind::python) python += environment_.python_version();
  if (environment_.kind() == env::Kind::python && !environment_.disk().resolve(python)) python = environment_.python();
  return (installer == Installer::uv ? Words{"uv", "pip", verb, "-p", python} : Words{python, "-m", "pip", verb}) +
         std::move(arguments);
}

Steps Commands::reinstall(const Packages& packages, bool is_cached) const {
  // `pixi global install --force-reinstall` deletes the environment, and installs only the packages that it is given.
  if (packages.empty() || client() == Client::pixi_global) return {};
  if (client() == Client::pixi) return {pixi("reinstall", names_of(packages))};
  return reinstall_conda(by_installer(packages)[Installer::conda], is_cached) +
         pip_install(packages, pip_options_to_reinstall, exact_specs_of, &env::DirectUrl::same);
}

Request Commands::request_to_reinstall(const Packages& packages) const {
  Request request{.client_damage = client_damage_};
  for (const Package* package : packages) {
    if (package->is_wheel()) continue;
    request.specs.push_back(env::exact_spec(*package));
    request.channels.push_back(package->channel_argument);
  }
  return request;
}

Steps Commands::reinstall_conda(const Packages& packages, bool is_cached) const {
  if (packages.empty()) return {};
  const Request request = request_to_reinstall(packages);
  Steps steps;
  // Without the package in its cache, libmamba removes it and then fails. A stand-in has a cache of its own.
  if (is_libmamba() && (!is_cached || client() != environment_.client())) {
    steps.push_back(conda_install(request, Words{"--force-reinstall", "--download-only"} + request.specs));
  }
  steps.push_back(conda_install(request, Words{"--force-reinstall"} + request.specs));
  return steps;
}

Steps Commands::pip_install(const Packages& wheels, const std::function<Words(Installer)>& options,
                            const std::function<Words(const Packages&)>& from_index,
                            Words env::DirectUrl::* from_source) const {
  Steps steps;
  for (const auto& [installer, group] : by_installer(wheels)) {
    if (installer == Installer::conda) continue;
    Packages indexed;
    Words sources;
    for (const Package* wheel : group) {
      const std::optional<env::DirectUrl> source = env::direct_url_of(environment_.disk(), *wheel);
      if (source) append(sources, *source.*from_source);
      if (!source) indexed.push_back(wheel);
    }
    if (!indexed.empty()) steps.push_back(pip(installer, "install", options(installer) + from_index(indexed)));
    // Its version may be the same, and pip would then do nothing.
    if (!sources.empty()) steps.push_back(pip(installer, "install", pip_options_to_reinstall(installer) + sources));
  }
  return steps;
}

Steps Commands::rebuild(const Packages& wheels) const {
  if (is_pixi(client())) return {};
  const auto from_sources = [](const Packages& indexed) {
    Words words = exact_specs_of(indexed);
    for (std::string& name : names_of(indexed)) append(words, {"--no-binary", std::move(name)});
    return words;
  };
  return pip_install(wheels, pip_options_to_reinstall, from_sources, &env::DirectUrl::same);
}

Steps Commands::install(const Request& request) const {
  if (request.specs.empty() || environment_.venv()) return {};
  // pixi takes its channels from the manifest.
  return {is_pixi(client()) ? pixi("add", request.specs) : conda_install(request, request.specs)};
}

Steps Commands::update(const Packages& packages) const {
  if (is_pixi(client()) && !packages.empty()) return {pixi("update", names_of(packages))};
  const Packages of_conda = by_installer(packages)[Installer::conda];
  return (of_conda.empty() ? Steps() : Steps{conda("update", names_of(of_conda))}) +
         pip_install(packages, [](Installer) { return Words{"--upgrade"}; }, names_of, &env::DirectUrl::newest);
}

Steps Commands::uninstall_wheel(const Package& wheel) const {
  if (wheel.installer == Installer::uv && client() == Client::pixi)
    return {pixi("remove", Words{"--pypi"} + names_of({&wheel}))};
  return {pip(wheel.installer, "uninstall", names_of({&wheel}))};
}

Steps Commands::install_only(const Words& specs, const Request& request) const {
  if (specs.empty() || is_pixi(client())) return {};
  return {conda_install(request, Words{"--no-deps"} + specs)};
}

Steps Commands::reinstall_only(const Words& specs, const Request& request) const {
  if (specs.empty() || is_pixi(client())) return {};
  return {conda_install(request, Words{"--no-deps", "--force-reinstall"} + specs)};
}

Steps Commands::remove_only(const Words& names) const {
  if (names.empty() || is_pixi(client())) return {};
  Words command = conda("remove", {"--force"});
  for (const std::string& name : names) command.push_back(env::exact_spec({.name = name}));
  // mamba 1.4 ignores --force, and removes every dependant too.
  if (may_be_mamba_1()) command.front() = "conda";
  return {command};
}

Steps Commands::recreate(std::string_view subdir) const {
  if (const std::optional<env::Venv>& venv = environment_.venv()) return recreate_venv(*venv);
  if (client() == Client::pixi_global || environment_.kind() == env::Kind::python) return {};
  if (client() == Client::pixi) return {pixi("reinstall", {})};

  const std::string& prefix = environment_.prefix();
  const std::string fresh =
      env::is_root(environment_.disk(), prefix) ? path::join(prefix, "envs/base-new") : prefix + "-new";
  const std::string list = environment_.name() + "-new.yml";
  const Words list_packages = {program(), "env", "export", "-p", prefix, "--from-history"};
  Words create = {program(), "env", "create", "-p", fresh, "-f", list};
  if (!subdir.empty()) append(create, {"--platform", std::string(subdir)});
  return {is_libmamba() ? into_file(list_packages, list) : list_packages + Words{"--file", list},
          std::move(create) + solver_options()};
}

Steps Commands::recreate_venv(const env::Venv& venv) const {
  const std::string fresh = environment_.prefix() + "-new";
  const std::string python = fresh + "/bin/python";
  const std::string base_python = path::join(venv.home, "python3");
  const std::string maker = environment_.disk().resolve(base_python).is_file() ? base_python : "python3";
  Steps steps = {venv.made_by_uv ? Words{"uv", "venv", "--seed", fresh} : Words{maker, "-m", "venv", fresh}};
  if (environment_.site_packages().empty()) return steps;

  // The old venv's python may not start, so the new one lists the old packages.
  const std::string list = environment_.name() + "-new.txt";
  steps.push_back(into_file({python, "-m", "pip", "freeze", "--path", environment_.site_packages().front()}, list));
  steps.push_back({python, "-m", "pip", "install", "-r", list});
  return steps;
}

bool Commands::needs_python() const {
  // While pip is installed, every command of libmamba first runs python to list pip's packages. It gives up if python
  // cannot be executed, and carries on if python merely fails.
  return is_libmamba() && env::installed_package(environment_, "pip") != nullptr;
}

Words stand_in_for_python(const std::string& prefix) {
  return {"ln", "-sf", std::string(env::python_stand_in), path::join(prefix, "bin/python")};
}

Steps steps_of(const Preparation& preparation, const Environment& environment) {
  Steps steps;
  for (const std::string& folder : preparation.damaged_folders) {
    std::string aside;
    for (int number = 1; aside.empty() || environment.disk().resolve_parent(path::join(aside, path::leaf(folder)));
         ++number) {
      aside = env::aside_folder(folder, std::to_string(number));
    }
    append(steps, {{"mkdir", "-p", aside}, {"mv", folder, aside}});
  }
  if (preparation.stands_in_for_python) steps.push_back(stand_in_for_python(environment.prefix()));
  return steps;
}

bool is_transaction(const Steps& steps, const std::string& prefix) {
  const auto changes_prefix = [&](const Words& step) {
    return step.size() > 3 && env::is_one_of(step[0], {"conda", "mamba", "micromamba"}) &&
           env::is_one_of(step[1], {"install", "update"}) && step[3] == prefix;
  };
  const auto prepares = [](const Words& step) {
    return env::is_one_of(step[0], {"mkdir", "mv", "ln"}) || env::is_one_of("--download-only", step);
  };
  return !steps.empty() && changes_prefix(steps.back()) && std::all_of(steps.begin(), steps.end() - 1, prepares);
}

}  // namespace rpathfix::cure
