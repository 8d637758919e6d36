#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/memo.h"
#include "repair/remedy.h"
#include "scan/activated_env.h"

/// Whether a library could serve a request, before a whole simulation is spent on it.
namespace rpathfix::repair {

/// Whether the library is the load path's own under another number, as libffi.8 is for libffi.7.
bool is_other_version(std::string_view load_path, const std::string& real_path, const macho::Slice& slice);

enum class Fit : std::uint8_t {
  unfit,     ///< Another architecture or version, or it lacks a symbol.
  possible,  ///< Nothing is against it, but no symbol is needed, or some may come from a system library.
  proven,    ///< It has every symbol that is needed.
};

Fit fit_of(const scan::ActivatedEnv& env, const std::string& library, const Faults& faults);

/// Libraries that many requests are held against. Threads may share it.
class LibraryList {
 public:
  /// The paths are real. `env` must outlive this.
  LibraryList(const scan::ActivatedEnv& env, std::vector<std::string> paths);

  /// Sorted, each once.
  const std::vector<std::string>& paths() const { return paths_; }
  std::size_t size() const { return paths_.size(); }
  bool contains(const std::string& path) const { return std::ranges::binary_search(paths_, path); }

  /// The first few that are part of the environment and whose fit is proven.
  std::vector<std::string> proven_for(const Faults& faults, std::size_t most) const;

 private:
  struct Library {
    const std::string* path = nullptr;
    const macho::Exports* exports = nullptr;  ///< Null if it re-exports others, and so may have any symbol.
  };
  const std::vector<Library>& for_arch(const std::string& arch) const;

  const scan::ActivatedEnv* env_;
  std::vector<std::string> paths_;
  std::unique_ptr<const Memo<std::string, std::vector<Library>>> by_arch_;
};

/// The first of scan::outside_libraries() that is not unfit, or "".
std::string fitting_outside(const scan::ActivatedEnv& env, const scan::Fault& fault);

/// Whether its compatibility version is below the one that the requester was built against.
bool is_older_than_asked(const scan::ActivatedEnv& env, const std::string& library, const scan::Fault& fault);

/// Whether its signature is unsound, and no package's record says that it was installed so.
bool has_unrecorded_damage(const scan::ActivatedEnv& env, const std::string& real_path);

/// A valid signature, or none on Intel.
bool is_acceptable(const macho::Verdict& verdict, const macho::Slice& slice);

}  // namespace rpathfix::repair
