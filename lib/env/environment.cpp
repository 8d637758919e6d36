#include "env/environment.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/places/former_prefixes.h"
#include "env/places/locations.h"
#include "env/places/set_aside.h"

namespace rpathfix::env {
namespace {

/// "3.9" for "python3.9", and "" for a name without both numbers.
std::string version_in_python_name(std::string_view name) {
  if (!name.starts_with("python")) return {};
  name.remove_prefix(6);
  const std::string_view version = name.substr(0, name.find_first_not_of("0123456789.t"));
  return text::contains(version, ".") && text::is_digit(version.front()) ? std::string(version) : std::string();
}

/// bin/python, or where a broken environment has lost that link, the program that it stood for.
std::string interpreter_in(const fs::Disk& disk, const std::string& prefix) {
  const std::string bin = path::join(prefix, "bin");
  std::vector<std::string> names = {bin + "/python", bin + "/python3"};
  for (const std::string& file : paths_in(disk, bin)) {
    const std::string version = version_in_python_name(path::leaf(file));
    if (!version.empty() && file.ends_with(version)) names.push_back(file);
  }
  const auto found = std::ranges::find_if(names, [&](const std::string& name) {
    return disk.resolve(name).is_file() && disk.link_target(name) != python_stand_in;
  });
  return found == names.end() ? names.front() : *found;
}

/// For a copied or lost interpreter, its record or the folder of its modules tells.
std::string version_without_interpreter(const fs::Disk& disk, const std::string& prefix) {
  for (const std::string& record : paths_in(disk, path::join(prefix, "conda-meta"), ".json")) {
    const std::optional<Dist> dist = Dist::parse(path::leaf(record));
    if (dist && dist->name == "python") return std::string(series_of(dist->version));
  }
  for (const std::string& folder : paths_in(disk, path::join(prefix, "lib"))) {
    std::string version = version_in_python_name(path::leaf(folder));
    if (!version.empty() && disk.resolve_parent(folder).is_folder()) return version;
  }
  return {};
}

Venv read_venv(const fs::Disk& disk, const std::string& prefix) {
  Variables config;
  const std::string content = read_text(disk, path::join(prefix, "pyvenv.cfg"));
  for (const std::string_view line : LinesOf(content)) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    config[text::lower(text::trim(line.substr(0, equals)))] = text::trim(line.substr(equals + 1));
  }

  Venv venv{.home = value_of(config, "home"), .interpreter = interpreter_in(disk, prefix)};
  if (const std::string file = venv.home.empty() ? orig_prefix_file(disk, prefix) : ""; !file.empty()) {
    venv.home = path::join(text::trim(read_text(disk, file)), "bin");
  }
  const fs::Resolved& target = disk.resolve(venv.interpreter);
  venv.target = target.path;
  venv.copied = target.is_file() && path::is_within(target.path, prefix);
  // Old virtualenv wrote the base's prefix as `home`, not its bin.
  const std::string home = path::normalize(venv.home.empty() && !venv.copied ? path::parent(target.path) : venv.home);
  venv.base_prefix = disk.resolve(path::leaf(home) == "bin" ? std::string(path::parent(home)) : home).path;
  if (venv.base_prefix == prefix) venv.base_prefix.clear();
  venv.system_site_packages = text::lower(value_of(config, "include-system-site-packages")) == "true";
  venv.made_by_uv = config.contains("uv");
  venv.version = value_of(config, config.contains("version") ? "version" : "version_info");
  if (const std::size_t level = venv.version.find(".final"); level != std::string::npos) venv.version.resize(level);
  return venv;
}

std::optional<Client> pixi_client(const fs::Disk& disk, const std::string& prefix) {
  const std::string meta = path::join(prefix, "conda-meta");
  const std::string root = root_of(prefix);
  if (disk.resolve(path::join(root, "manifests/pixi-global.toml"))) return Client::pixi_global;
  if (disk.resolve(meta + "/pixi")) {
    const bool global = read_json(disk, meta + "/pixi")["manifest_path"].string().ends_with("/pixi-global.toml");
    return global ? Client::pixi_global : Client::pixi;
  }
  if (path::leaf(root) == ".pixi" || disk.resolve(meta + "/pixi_env_prefix")) return Client::pixi;
  return std::nullopt;
}

std::optional<Client> client_in_history(const History& history, bool has_conda) {
  const std::vector<Revision>& revisions = history.revisions();
  // The first revision of an installation is by its installer's own client, which is gone afterwards.
  for (std::size_t i = revisions.size(); i-- > (has_conda ? 1U : 0U);) {
    const std::string& command = revisions[i].command;
    if (command.starts_with("conda ")) return Client::conda;
    if (command.starts_with("mamba ")) return Client::mamba;
    if (command.starts_with("micromamba ")) return Client::micromamba;
  }
  return std::nullopt;
}

Client find_client(const Environment& environment) {
  if (const std::optional<Venv>& venv = environment.venv()) return venv->made_by_uv ? Client::uv : Client::pip;
  if (environment.kind() == Kind::python) return Client::pip;
  const fs::Disk& disk = environment.disk();
  const std::string& prefix = environment.prefix();
  if (const std::optional<Client> pixi = pixi_client(disk, prefix)) return *pixi;

  const auto root_has = [&](std::string_view name) {
    return disk.resolve(path::join(root_of(prefix), name)).is_file();
  };
  const bool has_conda = root_has("bin/conda");
  const bool is_installation = has_conda && root_of(prefix) == prefix;
  if (const auto client = client_in_history(environment.history(), is_installation)) return *client;
  if (has_conda) return Client::conda;

  // Only libmamba writes "build_string" into a record.
  const std::vector<std::string> records = paths_in(disk, path::join(prefix, "conda-meta"), ".json");
  const bool by_libmamba = disk.resolve(path::join(prefix, ".mambarc")) ||
                           (!records.empty() && text::contains(read_text(disk, records.front()), "\"build_string\""));
  if (!by_libmamba) return Client::conda;
  return root_has("bin/mamba") ? Client::mamba : Client::micromamba;
}

}  // namespace

Environment::Environment(const fs::Disk& disk, const std::string& prefix, unsigned jobs,
                         std::shared_ptr<const RecordStore> store)
    : disk_(disk),
      prefix_(path::normalize(disk.resolve(prefix).path)),
      kind_(kind_of(disk, prefix_)),
      jobs_(jobs),
      store_(std::move(store)) {
  if (kind_ == Kind::folder && is_python_installation(disk, prefix_)) kind_ = Kind::python;
}

std::string Environment::name() const { return is_root(disk_, prefix_) ? "base" : std::string(path::leaf(prefix_)); }

Client Environment::client() const {
  return client_.get([&] { return find_client(*this); });
}

const std::string& Environment::python() const {
  return python_.get([&] {
    const std::string interpreter = interpreter_in(disk_, prefix_);
    const fs::Resolved& program = disk_.resolve(interpreter);
    return program.is_file() && disk_.link_target(interpreter) != python_stand_in ? program.path : std::string();
  });
}

const std::string& Environment::python_version() const {
  return python_version_.get([&]() -> std::string {
    const std::string lib = path::join(prefix_, "lib/python");
    std::string version = version_in_python_name(path::leaf(python()));
    if (version.empty()) version = version_without_interpreter(disk_, prefix_);
    // A free-threaded python goes by the plain name too. Only its standard library's folder shows what it is.
    const bool is_free_threaded =
        disk_.resolve(lib + version + "t").is_folder() && !disk_.resolve(lib + version + "/os.py");
    return is_free_threaded && !version.empty() ? version + "t" : version;
  });
}

const std::vector<std::string>& Environment::site_packages() const {
  return site_packages_.get([&] {
    const std::string lib = path::join(prefix_, "lib");
    std::vector<std::string> folders = {lib + "/python" + python_version() + "/site-packages"};
    for (const std::string& folder : paths_in(disk_, lib)) {
      const std::string_view name = path::leaf(folder);
      if (name.starts_with("python") || name.starts_with("pypy")) folders.push_back(folder + "/site-packages");
    }
    return real_folders(disk_, folders);
  });
}

const std::optional<Venv>& Environment::venv() const {
  return venv_.get([&] { return kind_ == Kind::venv ? std::optional(read_venv(disk_, prefix_)) : std::nullopt; });
}

std::optional<std::string> Environment::frozen() const {
  const std::string marker = path::join(prefix_, "conda-meta/frozen");
  if (!disk_.resolve_parent(marker)) return std::nullopt;
  return read_json(disk_, marker)["message"].string();
}

const FormerPrefixes& Environment::former_prefixes() const {
  return former_prefixes_.get([&] { return find_former_prefixes(*this); });
}

const Packages& Environment::packages() const {
  return *packages_.get(
      [&] { return std::make_unique<const Packages>(disk_, prefix_, site_packages(), jobs_, store_); });
}

const History& Environment::history() const {
  return history_.get([&] { return History(read_text(disk_, path::join(prefix_, "conda-meta/history"))); });
}

}  // namespace rpathfix::env
