#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/memo.h"
#include "env/places/area.h"
#include "env/records/history.h"
#include "env/records/packages.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// The program that manages an environment. A venv's is pip or uv.
enum class Client : std::uint8_t { conda, mamba, micromamba, pixi, pixi_global, pip, uv };

/// What pyvenv.cfg and bin/python say. Any of these paths may be gone.
struct Venv {
  std::string home;         ///< The folder of the base's python, as written.
  std::string base_prefix;  ///< The installation that holds `home`; a real path if it exists.
  std::string interpreter;  ///< The venv's own bin/python, with no link followed.
  std::string target;       ///< Where `interpreter` leads, or would if the base were there. Itself when copied.
  bool copied = false;      ///< The interpreter is a file of the venv, and not a link to the base.
  bool system_site_packages = false;
  bool made_by_uv = false;
  std::string version;  ///< "3.9.7", or "".
};

/// Other prefixes that an environment's files were installed for. There are none unless it was moved or copied.
struct FormerPrefixes {
  std::vector<std::string> folders;  ///< Best evidence first.
  /// The records tell the files that had one written in from those that only happen to name it.
  bool are_recorded = false;
};

/// A conda environment, a venv or another python installation. Each fact is read on first use, and damaged files give
/// empty answers rather than exceptions. Only a read that fails throws. Threads may share one.
class Environment {
 public:
  /// `prefix` is absolute. `disk` must outlive this. Records are read on up to `jobs` threads, and kept in `store`.
  Environment(const fs::Disk& disk, const std::string& prefix, unsigned jobs = 1,
              std::shared_ptr<const RecordStore> store = {});

  const fs::Disk& disk() const { return disk_; }
  unsigned jobs() const { return jobs_; }
  /// The real path.
  const std::string& prefix() const { return prefix_; }
  /// "base" for the root of an installation, and otherwise the folder's name.
  std::string name() const;
  Kind kind() const { return kind_; }
  /// For a conda environment, the client that changed it last; conda if nothing tells.
  Client client() const;

  /// The real path of the program that `python` runs, or "" if there is none. A venv's usually lies in its base.
  const std::string& python() const;
  /// "3.9", "3.13t", or "".
  const std::string& python_version() const;
  /// Real paths, each once, that of python_version() first.
  const std::vector<std::string>& site_packages() const;
  /// Empty unless this is a venv.
  const std::optional<Venv>& venv() const;

  /// Set if the environment must not be changed. The message may be empty.
  std::optional<std::string> frozen() const;
  const FormerPrefixes& former_prefixes() const;

  const Packages& packages() const;
  const History& history() const;

 private:
  const fs::Disk& disk_;
  std::string prefix_;
  Kind kind_;
  unsigned jobs_;
  std::shared_ptr<const RecordStore> store_;
  Lazy<Client> client_;
  Lazy<std::string> python_;
  Lazy<std::string> python_version_;
  Lazy<std::vector<std::string>> site_packages_;
  Lazy<std::optional<Venv>> venv_;
  Lazy<FormerPrefixes> former_prefixes_;
  Lazy<std::unique_ptr<const Packages>> packages_;
  Lazy<History> history_;
};

}  // namespace rpathfix::env
