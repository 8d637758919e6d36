#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "fs/disk.h"

/// The one place that tells whether a path is an environment's own, or lies in a package cache or another environment.
namespace rpathfix::env {

/// `python` is an installation that is neither conda's nor a venv, such as pyenv's. `folder` is none of them: a prefix
/// that is still being made, or no environment at all.
enum class Kind : std::uint8_t { conda, venv, python, folder };

/// Goes by conda-meta, and by pyvenv.cfg or an old virtualenv's orig-prefix.txt. It is never `python`, since such an
/// installation may share its prefix with other software, or be part of a package.
Kind kind_of(const fs::Disk& disk, const std::string& folder);

/// Whether the folder has a python in bin/, and its modules in lib/.
bool is_python_installation(const fs::Disk& disk, const std::string& folder);

/// The file in which a virtualenv from before version 20 names its base, or "".
std::string orig_prefix_file(const fs::Disk& disk, const std::string& folder);

inline bool is_environment(const fs::Disk& disk, const std::string& folder) {
  return kind_of(disk, folder) != Kind::folder;
}

/// What a path is to a prefix.
enum class Area : std::uint8_t {
  own,
  work_folder,         ///< conda-bld/ or __clobbers__/. It is the prefix's, but nothing is installed there.
  records,             ///< conda-meta/, or the journal's .rpathfix/.
  package_cache,       ///< pkgs/, or an extracted package at any depth.
  nested_environment,  ///< envs/, or an environment at any depth.
  outside,
};

/// `prefix` is the real path of any folder. `path` is normal and need not exist; links in it are not followed.
Area area_of(const fs::Disk& disk, const std::string& prefix, const std::string& path);

/// Whether the files of an area are judged and repaired with the prefix, at least when the user names them.
inline bool belongs_to_prefix(Area area) { return area == Area::own || area == Area::work_folder; }

/// False for nearly every name. A walk of the disk need ask area_of() only about a folder that has such a name, or
/// that holds one.
bool bears_on_area(std::string_view name);

/// Whether making this path below a prefix would turn a folder into an environment or an extracted package.
bool would_change_area(std::string_view relative_path);

/// The real prefix of the environment that a path is or belongs to. The path need not exist. A link in its last name
/// is not followed, so a venv's python belongs to the venv. Outside them all, a python installation
/// holds its program, its library and its modules.
std::optional<std::string> environment_holding(const fs::Disk& disk, const std::string& path);

/// The real prefix that someone means by an absolute path: an environment or installation itself, its python, or a
/// folder that holds it and whose bin/ leads to that python, as a Homebrew formula's does.
std::optional<std::string> environment_meant_by(const fs::Disk& disk, const std::string& path);

/// For a real path anywhere on the disk. False for a name that is no absolute path.
bool is_in_package_cache(const fs::Disk& disk, const std::string& path);

/// For a folder on another machine, of which only the path is known.
bool is_named_as_extracted_package(std::string_view folder);

}  // namespace rpathfix::env
