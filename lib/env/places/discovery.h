#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// Places to look besides those that the variables, the settings and custom point to. Either may be empty.
struct Hints {
  std::string cwd = {};     ///< Adds the pixi workspace at or above it.
  std::string prefix = {};  ///< Adds that environment, its root and its siblings.
};

/// The real prefixes of all conda, mamba and pixi environments, sorted, each once. Venvs are listed nowhere, so only
/// the active and the hinted one are found.
std::vector<std::string> find_environments(const fs::Disk& disk, const Variables& variables, const Hints& hints = {});

/// Equal for the real prefixes that, as hints, lead to the same environments: those in one envs/ folder.
std::string hint_key(const fs::Disk& disk, const std::string& prefix);

/// The real prefix that `-n NAME` means. If several have that name, that of the installation in use wins. Throws
/// `not-found` with the names that exist, or `bad-option` with the prefixes when the name stays ambiguous.
std::string environment_named(const fs::Disk& disk, const Variables& variables, std::string_view name,
                              const Hints& hints = {});

/// The real prefix of the active venv or conda environment. When both are active, the one that comes first on PATH,
/// and otherwise the venv.
std::optional<std::string> active_environment(const fs::Disk& disk, const Variables& variables);

/// Why some settings, which may name folders of environments, were passed over: a sentence for each file.
std::vector<std::string> condarc_problems(const fs::Disk& disk, const Variables& variables);

/// The folder of environments of the nearest pixi workspace, or "".
std::string workspace_envs(const fs::Disk& disk, const std::string& cwd);

/// The real prefix that a pixi workspace's real folder, or its manifest, stands for: that of its default environment,
/// or else of its only one.
std::optional<std::string> workspace_environment(const fs::Disk& disk, const std::string& workspace);

/// The real prefix that is meant when none is named: the active one, or that of the pixi workspace around `cwd`. The
/// workspace wins over a base that conda has activated, since most shells do that unasked.
std::optional<std::string> implied_environment(const fs::Disk& disk, const Variables& variables,
                                               const std::string& cwd);

}  // namespace rpathfix::env
