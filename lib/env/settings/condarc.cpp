#include "env/settings/condarc.h"

#include <array>
#include <set>

#include "base/fail.h"
#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"

namespace rpathfix::env {
namespace {

constexpr std::array settings_folders = {"/etc/conda",
                                         "/var/lib/conda",
                                         "$XDG_CONFIG_HOME/conda",
                                         "$XDG_CONFIG_HOME/mamba",
                                         "~/.config/conda",
                                         "~/.config/mamba",
                                         "~/.conda",
                                         "~/.mamba",
                                         "~",
                                         "$CONDA_PREFIX"};

std::vector<std::string> settings_files(const fs::Disk& disk, const Variables& variables,
                                        std::vector<std::string> folders, Condarc::Files wanted) {
  const auto is_wanted = [&](std::string_view name) {
    return wanted == Condarc::Files::all || !text::contains(text::lower(name), "mamba");
  };
  for (const char* folder : settings_folders) {
    if (is_wanted(folder)) folders.push_back(expand_path(folder, variables));
  }
  std::vector<std::string> files;
  for (const char* variable : {"$CONDARC", "$MAMBARC"}) {
    if (is_wanted(variable)) files.push_back(expand_path(variable, variables));
  }
  for (const std::string& folder : real_folders(disk, folders)) {
    for (const char* name : {".condarc", "condarc", ".mambarc", "mambarc"}) {
      if (is_wanted(name)) files.push_back(path::join(folder, name));
    }
    for (const char* name : {"condarc.d", "mambarc.d"}) {
      if (!is_wanted(name)) continue;
      for (const char* suffix : {".yml", ".yaml"}) append(files, paths_in(disk, path::join(folder, name), suffix));
    }
  }
  return files;
}

Yaml read_settings(const fs::Disk& disk, const std::string& real_path) {
  if (disk.stat(real_path).value.size > limits::condarc_bytes) {
    fail(errc::limit, "is larger than {} MiB", limits::condarc_bytes / limits::mebibyte);
  }
  const std::optional<std::string> text = disk.read(real_path);
  if (!text) fail(errc::malformed, "cannot be opened");
  return Yaml(*text);
}

}  // namespace

Condarc::Condarc(const fs::Disk& disk, const Variables& variables, const std::vector<std::string>& prefixes,
                 Files files)
    : disk_(disk), variables_(variables) {
  std::set<std::string> seen;
  for (const std::string& file : settings_files(disk, variables, prefixes, files)) {
    const fs::Resolved& real = disk.resolve(file);
    if (!real.is_file() || !seen.insert(real.path).second) continue;
    try {
      files_.emplace_back(file, read_settings(disk, real.path));
    } catch (const Error& error) {
      rethrow_if_read_failed(error);
      problems_.push_back(fmt::format("{} {}, so its settings do not count.", file, error.what()));
    }
  }
}

std::vector<std::string> Condarc::folders(std::string_view key) const {
  std::vector<std::string> named;
  for (const Value& value : values(key)) named.push_back(expand_path(value.text, variables_));
  return real_folders(disk_, named);
}

std::vector<Condarc::Value> Condarc::values(std::string_view key) const {
  std::vector<Value> found;
  for (const auto& [file, yaml] : files_) {
    for (std::string& text : yaml.strings(key)) found.push_back({std::move(text), file});
  }
  return found;
}

std::vector<std::string> Condarc::entries(std::string_view key, std::string_view entry) const {
  std::vector<std::string> found;
  for (const auto& [file, yaml] : files_) append(found, yaml.strings(key, entry));
  return found;
}

}  // namespace rpathfix::env
