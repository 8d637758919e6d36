#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/variables.h"
#include "env/formats/yaml.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// The clients' settings, from every .condarc and .mambarc: the system's, the user's, and those in some prefixes.
class Condarc {
 public:
  /// conda does not read mamba's own files.
  enum class Files : std::uint8_t { all, of_conda };

  /// `disk` and `variables` must outlive this.
  Condarc(const fs::Disk& disk, const Variables& variables, const std::vector<std::string>& prefixes,
          Files files = Files::all);

  /// The real folders that a list such as "envs_dirs" names in any of the files.
  std::vector<std::string> folders(std::string_view key) const;

  struct Value {
    std::string text;
    std::string file;
  };
  /// What each file sets a key to.
  std::vector<Value> values(std::string_view key) const;
  /// What the files set one entry of a mapping to, such as one of "custom_channels".
  std::vector<std::string> entries(std::string_view key, std::string_view entry) const;

  /// A sentence for each file that was passed over, which says why.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  const fs::Disk& disk_;
  const Variables& variables_;
  std::vector<std::pair<std::string, Yaml>> files_;
  std::vector<std::string> problems_;
};

}  // namespace rpathfix::env
