#include "scan/roots/inventory.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <iterator>
#include <mutex>
#include <utility>

#include "base/folding.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "env/library_name.h"
#include "env/places/area.h"
#include "scan/hosts/python.h"

namespace rpathfix::scan {
namespace {

/// docs/limits.md lists these. A file that something links is read whatever its name.
constexpr auto data_extensions = std::to_array<std::string_view>(
    {"a",   "c",    "cmake", "cpp", "css",  "csv", "enc", "gif", "gz",   "h",   "hpp", "html", "jpg",
     "js",  "json", "md",    "msg", "npy",  "npz", "pc",  "pdf", "png",  "pxd", "py",  "pyc",  "pyi",
     "pyx", "rst",  "svg",   "tcl", "toml", "ttf", "txt", "xml", "yaml", "yml", "zip"});
static_assert(std::ranges::is_sorted(data_extensions));

bool is_litter(std::string_view name) {
  // An AppleDouble file takes the name of the file whose attributes it holds.
  if (name.starts_with("._")) return true;
  // conda renames what it cannot delete.
  if (name.ends_with(".c~") || name.ends_with(".conda_trash")) return true;
  // A repair stages its new files under these names, and a killed one leaves them.
  return name.starts_with(".rpathfix-") && name.ends_with(".tmp");
}

bool is_data(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos && std::ranges::binary_search(data_extensions, name.substr(dot + 1));
}

/// Every python brings these two, whose thousands of files have no extension.
constexpr auto data_folders = std::to_array<std::string_view>({"share/terminfo", "share/zoneinfo"});

bool is_data_folder(std::string_view folder) {
  return path::parent(folder).ends_with("/share") &&
         std::ranges::any_of(data_folders, [&](std::string_view tail) { return folder.ends_with(tail); });
}

constexpr std::uint64_t type_bits = 3;

/// With 62 bits, two paths of one environment do not share one.
std::uint64_t hash_of_path(std::uint64_t folder_hash, std::string_view name) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  return (folder_hash * odd + std::hash<std::string_view>{}(name)) & ~type_bits;
}

std::string folded_stem(std::string_view name) { return text::folded(env::LibraryName::of(name).stem); }

/// What one folder adds to an inventory.
struct Contents {
  bool closed = false;
  bool excluded = false;
  std::vector<std::string> folders;
  std::vector<std::string> files;
  std::vector<std::string> links;
  std::vector<std::uint64_t> listed;
};

/// Tells the folders that are no part of the one where the walk began.
class Boundary {
 public:
  Boundary(const fs::Disk& disk, const std::string& top)
      : disk_(disk), top_(top), is_cache_(env::is_in_package_cache(disk, top)) {}

  const std::string& top() const { return top_; }

  bool excludes(const std::string& folder) const {
    const env::Area area = env::area_of(disk_, top_, folder);
    return area != env::Area::own && !(is_cache_ && area == env::Area::package_cache);
  }

 private:
  const fs::Disk& disk_;
  const std::string& top_;
  bool is_cache_;
};

Contents contents_of(const fs::Disk& disk, const Boundary& boundary, const std::string& folder, std::size_t level,
                     Inventory::Kept kept) {
  // Through the view, since the disk would keep every listing.
  const fs::OrErrno<std::vector<fs::Entry>> listing = disk.view()->list(folder);
  if (listing.error == ENOENT) return {};  // Another program has just removed it.
  Contents contents{.closed = !listing || level >= limits::folder_depth};
  if (contents.closed) return contents;
  if (std::ranges::any_of(listing.value, env::bears_on_area, &fs::Entry::name) && boundary.excludes(folder))
    return {.excluded = true};
  const std::uint64_t folder_hash = std::hash<std::string_view>{}(path::below(folder, boundary.top()).value_or(""));
  for (const fs::Entry& entry : listing.value) {
    contents.listed.push_back(hash_of_path(folder_hash, entry.name) | static_cast<std::uint64_t>(entry.type));
    if (entry.type == fs::FileType::folder) {
      std::string below = path::join(folder, entry.name);
      const bool is_excluded = env::bears_on_area(entry.name) && boundary.excludes(below);
      if (!is_excluded && (kept == Inventory::Kept::everything || !is_data_folder(below)) &&
          !python::is_pip_leftover(below) && !entry.name.ends_with(".dSYM"))
        contents.folders.push_back(std::move(below));
    } else if (entry.type != fs::FileType::other && !is_litter(entry.name) &&
               (kept == Inventory::Kept::everything || !is_data(entry.name))) {
      (entry.type == fs::FileType::link ? contents.links : contents.files).push_back(path::join(folder, entry.name));
    }
  }
  return contents;
}

}  // namespace

Inventory::Inventory(const Machine& machine, const std::string& real_folder, std::size_t depth, Kept kept) {
  const Boundary boundary(machine.disk(), real_folder);
  std::mutex mutex;
  std::vector<std::pair<std::string, std::size_t>> waiting = {{real_folder, 0}};
  parallel_drain(machine.setup().jobs, waiting.size(), [&] {
    std::unique_lock lock(mutex);
    const auto [folder, level] = std::move(waiting.back());
    waiting.pop_back();
    lock.unlock();
    Contents found = contents_of(machine.disk(), boundary, folder, level, kept);
    if (level == depth) found.folders.clear();

    lock.lock();
    if (found.closed) closed_folders_.push_back(folder);
    if (found.excluded) excluded_folders_.push_back(folder);
    for (std::string& below : found.folders) waiting.emplace_back(std::move(below), level + 1);
    std::ranges::move(found.files, std::back_inserter(files_));
    std::ranges::move(found.links, std::back_inserter(links_));
    append(listed_, found.listed);
    return found.folders.size();
  });
  std::ranges::sort(excluded_folders_);
  std::ranges::sort(files_);
  std::ranges::sort(links_);
  std::ranges::sort(closed_folders_);
  std::ranges::sort(listed_);
}

std::optional<fs::FileType> Inventory::type_at(std::string_view relative) const {
  const std::uint64_t hash = hash_of_path(std::hash<std::string_view>{}(path::parent(relative)), path::leaf(relative));
  const auto found = std::ranges::lower_bound(listed_, hash);
  if (found == listed_.end() || (*found & ~type_bits) != hash) return std::nullopt;
  return static_cast<fs::FileType>(*found & type_bits);
}

bool Inventory::passes_over(std::string_view relative) {
  return std::ranges::any_of(data_folders, [&](std::string_view folder) { return path::is_within(relative, folder); });
}

const std::vector<std::string>& Inventory::with_stem_of(std::string_view leaf) const {
  static const std::vector<std::string> none;
  const auto& by_stem = by_stem_.get([&] {
    std::unordered_map<std::string, std::vector<std::string>> index;
    for (const std::string& file : files_) index[folded_stem(file)].push_back(file);
    for (const std::string& link : links_) index[folded_stem(link)].push_back(link);
    return index;
  });
  const auto found = by_stem.find(folded_stem(leaf));
  return found == by_stem.end() ? none : found->second;
}

}  // namespace rpathfix::scan
