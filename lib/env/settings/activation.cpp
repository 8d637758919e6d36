#include "env/settings/activation.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/settings/shell.h"

namespace rpathfix::env {
namespace {

/// Follows the variables of one shell through the files that it reads, and notes what it exports.
class ShellState {
 public:
  explicit ShellState(Variables variables) : values_(std::move(variables)) {
    for (const auto& [name, value] : values_) exported_.insert(name);
  }

  /// Gives a variable a value that no script can change or put in doubt.
  void pin(const std::string& name, const std::string& value) {
    values_[name] = value;
    pinned_ = name;
  }

  /// Reads a flat JSON map, whose values are taken as they are.
  void read_map(const Json& map, Setting::Origin origin, const std::string& file) {
    for (const auto& [name, json] : map.members()) {
      if (name == "PATH") continue;  // conda keeps it for itself.
      const std::string value = json.string();
      if (value == "***unset***") {
        forget(name);
      } else {
        exported_.insert(name);
        assign({.name = name, .value = value, .origin = origin, .file = file});
      }
    }
  }

  void read_script(std::string_view script, Setting::Origin origin, const std::string& file) {
    for (const shell::Command& command : shell::commands(script)) {
      run(command.words, {.origin = origin, .file = file, .line = command.line, .certain = !command.conditional});
    }
  }

  std::vector<Setting> settings() && {
    for (std::size_t i = 0; i < settings_.size(); ++i) {
      if (i < unset_before_[settings_[i].name]) settings_[i].certain = false;
    }
    return std::move(settings_);
  }

 private:
  static bool is_assignment(std::string_view word) {
    const std::string_view name = shell::leading_name(word);
    return !name.empty() && word.substr(name.size()).starts_with('=');
  }

  void run(std::vector<std::string_view> words, const Setting& place) {
    const std::string_view verb = words.front();
    const bool has_x = std::ranges::any_of(words, [](std::string_view word) {
      return word == "--export" || (word.starts_with('-') && !word.starts_with("--") && text::contains(word, "x"));
    });
    // NAME=VALUE before a program is for that program alone.
    if (std::ranges::all_of(words, is_assignment)) {
      for (const std::string_view word : words) assign_word(word, place);
      return;
    }
    words.erase(words.begin());
    std::erase_if(words, [](std::string_view word) { return word.starts_with('-'); });
    if (verb == "export" || (has_x && is_one_of(verb, {"declare", "typeset"}))) {
      for (const std::string_view word : words) export_word(word, place);
    } else if (verb == "unset") {
      for (const std::string_view word : words) {
        forget(std::string(word));
        if (!place.certain && word != pinned_) in_doubt_.emplace(word);
      }
    } else if (verb == "set" && has_x && words.size() > 1 && place.file.ends_with(".fish")) {
      Setting setting = place;
      setting.certain = false;  // fish has a grammar of its own, so what surrounds the line is not known.
      export_word(fmt::format("{}={}", words.front(), text::join(std::span(words).subspan(1), ":")), setting);
    }
  }

  void export_word(std::string_view word, const Setting& place) {
    const std::string name(shell::leading_name(word));
    if (name.empty()) return;
    exported_.insert(name);
    if (is_assignment(word)) {
      assign_word(word, place);
    } else if (auto waiting = unexported_.extract(name)) {
      waiting.mapped().certain = waiting.mapped().certain && place.certain;
      settings_.push_back(std::move(waiting.mapped()));
    }
  }

  void assign_word(std::string_view word, Setting setting) {
    setting.name = shell::leading_name(word);
    const std::string_view written = word.substr(setting.name.size() + 1);
    // X=/lib:$X is the usual way to extend a variable, whether or not it is set.
    const bool was_unset = !in_doubt_.contains(setting.name) && values_.emplace(setting.name, "").second;
    const bool extends_if_set =
        text::contains(written, setting.name + "+") || text::contains(written, setting.name + "-");
    if (was_unset && extends_if_set) values_.erase(setting.name);

    std::optional<std::string> value;
    if (expanded_bytes_ < most_expanded_bytes && !uses_a_doubt(written)) value = shell::expand(written, values_);
    setting.certain = setting.certain && value.has_value();
    setting.value = std::move(value).value_or(std::string(unquote(written)));
    expanded_bytes_ += setting.value.size();
    assign(std::move(setting));
  }

  bool uses_a_doubt(std::string_view written) const {
    return std::ranges::any_of(text::split(written, '$'), [&](std::string_view rest) {
      return in_doubt_.contains(shell::leading_name(rest.substr(rest.starts_with('{') ? 1 : 0)));
    });
  }

  void assign(Setting setting) {
    if (setting.name == pinned_) return;
    if (setting.certain) {
      values_[setting.name] = setting.value;
      in_doubt_.erase(setting.name);
    } else {
      in_doubt_.insert(setting.name);
    }
    if (exported_.contains(setting.name)) {
      settings_.push_back(std::move(setting));
    } else {
      unexported_[setting.name] = setting;
    }
  }

  void forget(const std::string& name) {
    if (name == pinned_) return;
    values_.erase(name);
    unexported_.erase(name);
    unset_before_[name] = settings_.size();
  }

  /// Each line can copy a long value, so the total is bounded too.
  static constexpr std::size_t most_expanded_bytes = 16 * limits::mebibyte;

  Variables values_;
  std::string pinned_;
  std::set<std::string, std::less<>> exported_;
  std::set<std::string, std::less<>> in_doubt_;
  std::map<std::string, Setting> unexported_;
  std::map<std::string, std::size_t> unset_before_;  ///< Settings before this position were, or may have been, unset.
  std::vector<Setting> settings_;
  std::size_t expanded_bytes_ = 0;
};

std::vector<std::string> profile_files(const fs::Disk& disk, const Variables& variables) {
  const std::string home = value_of(variables, "HOME");
  const std::string zsh = variables.contains("ZDOTDIR") ? value_of(variables, "ZDOTDIR") : home;
  std::vector<std::string> files;
  for (const char* name : {".zshenv", ".zprofile", ".zshrc", ".zlogin"}) files.push_back(path::join(zsh, name));
  for (const char* name : {".bash_profile", ".bash_login", ".profile", ".bashrc", ".config/fish/config.fish"}) {
    files.push_back(path::join(home, name));
  }
  append(files, paths_in(disk, path::join(home, ".config/fish/conf.d"), ".fish"));
  return files;
}

}  // namespace

std::vector<Setting> activation_settings(const Environment& environment, const Variables& variables) {
  const fs::Disk& disk = environment.disk();
  const auto in_prefix = [&](std::string_view rest) { return path::join(environment.prefix(), rest); };
  ShellState state(variables);
  if (environment.kind() == Kind::venv) {
    state.pin("VIRTUAL_ENV", environment.prefix());
    state.read_script(read_text(disk, in_prefix("bin/activate")), Setting::Origin::script, in_prefix("bin/activate"));
    return std::move(state).settings();
  }

  state.pin("CONDA_PREFIX", environment.prefix());
  for (const std::string& file : paths_in(disk, in_prefix("etc/conda/env_vars.d"), ".json")) {
    state.read_map(read_json(disk, file), Setting::Origin::package, file);
  }
  const std::string state_file = in_prefix("conda-meta/state");
  state.read_map(read_json(disk, state_file)["env_vars"], Setting::Origin::state, state_file);
  for (const std::string& file : paths_in(disk, in_prefix("etc/conda/activate.d"), ".sh")) {
    state.read_script(read_text(disk, file), Setting::Origin::script, file);
  }
  return std::move(state).settings();
}

Variables activated(Variables variables, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    if (setting.certain) variables[setting.name] = setting.value;
  }
  return variables;
}

std::vector<Setting> profile_settings(const fs::Disk& disk, const Variables& variables, std::string_view name) {
  // The variable as it is now came out of these files; it is not what they started from.
  Variables at_login = variables;
  at_login[std::string(name)] = "";
  std::vector<Setting> settings;
  for (const std::string& file : profile_files(disk, variables)) {
    ShellState state(at_login);
    state.read_script(read_text(disk, file), Setting::Origin::profile, file);
    append(settings, std::move(state).settings());
  }
  std::erase_if(settings, [&](const Setting& setting) { return setting.name != name; });
  return settings;
}

}  // namespace rpathfix::env
