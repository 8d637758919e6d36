// Each stage is lazy. The list of records comes from folder names alone. A record is parsed once, when an answer first
// needs it, and an overlay of the disk shares the result. The first question about a path builds a PathIndex of them
// all.
#include "env/records/packages.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/digest.h"
#include "base/folding.h"
#include "base/lists.h"
#include "base/memo.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/installed_record.h"
#include "env/records/path_index.h"

namespace rpathfix::env {

class Packages::Records {
 public:
  Records(const fs::Disk& disk, std::string prefix, const std::vector<std::string>& site_packages, unsigned jobs,
          std::shared_ptr<const RecordStore> store)
      : disk_(disk),
        prefix_(std::move(prefix)),
        jobs_(jobs),
        store_(store ? std::move(store) : std::make_shared<RecordStore>()) {
    add(paths_in(disk_, path::join(prefix_, "conda-meta"), ".json"));
    std::vector<std::string> wheels;
    for (const std::string& folder : site_packages) append(wheels, paths_in(disk_, folder, "-info"));
    std::erase_if(wheels, [&](const std::string& folder) {
      if (folder.ends_with(".egg-info")) return !disk_.resolve(folder + "/installed-files.txt");
      return !folder.ends_with(".dist-info") ||
             (!disk_.resolve(folder + "/METADATA") && !disk_.resolve(folder + "/RECORD")) ||
             text::trim(read_text(disk_, folder + "/INSTALLER")) == "conda";
    });
    add(std::move(wheels));
  }

  /// conda's records first, each kind by name.
  const std::deque<InstalledRecord>& all() const { return records_; }

  /// Null for a record that cannot be read, and for a dist-info folder that a conda package brought.
  const Package* package_of(const InstalledRecord& record) const {
    const auto is_condas = [&] { return came_with_conda(record); };
    return record.is_wheel() && came_with_conda_.get(&record, is_condas) ? nullptr : record.package();
  }

  const std::vector<const Package*>& packages() const {
    return packages_.get([&] {
      parallel_for(records_.size(), jobs_, [&](std::size_t i) { records_[i].package(); });
      std::vector<const Package*> packages;
      for (const InstalledRecord& record : records_) {
        if (const Package* package = package_of(record)) packages.push_back(package);
      }
      return packages;
    });
  }

  std::vector<const InstalledRecord*> named(std::string_view name) const {
    const auto found = by_name_.find(canonical_name(name));
    return found == by_name_.end() ? std::vector<const InstalledRecord*>() : found->second;
  }

  const InstalledRecord* at(std::string_view path) const {
    const auto found = by_path_.find(path);
    return found == by_path_.end() ? nullptr : found->second;
  }

  /// By the name inside the record, whatever that of its file.
  const Package* conda_package_named(std::string_view name) const {
    const auto& by_content = by_content_.get([&] {
      std::map<std::string_view, const Package*> index;
      for (const Package* package : packages()) {
        if (is_conda_package(package)) index.emplace(package->name, package);
      }
      return index;
    });
    const auto found = by_content.find(name);
    return found == by_content.end() ? nullptr : found->second;
  }

  const std::vector<const Package*>& requirers_of(std::string_view name) const {
    static const std::vector<const Package*> none;
    const auto& by_dependency = requirers_.get([&] {
      std::map<std::string, std::vector<const Package*>> index;
      for (const Package* package : packages()) {
        for (const std::string& dependency : package->depends) {
          std::vector<const Package*>& requirers = index[canonical_name(dependency)];
          if (requirers.empty() || requirers.back() != package) requirers.push_back(package);
        }
      }
      return index;
    });
    const auto found = by_dependency.find(canonical_name(name));
    return found == by_dependency.end() ? none : found->second;
  }

  /// The records that may list a relative path or a leaf name.
  std::vector<const InstalledRecord*> candidates(std::string_view path_or_leaf) const {
    std::vector<const InstalledRecord*> found;
    for (const std::size_t i : index_.get([&] { return build_index(); }).lists_with(path_or_leaf)) {
      found.push_back(&records_[i]);
    }
    return found;
  }

  const std::vector<std::string>& listed_binaries() const {
    return binaries_.get([&] {
      std::vector<std::string> paths;
      for (const Package* package : packages()) {
        const FileList& files = at(package->record)->files();
        for (std::size_t i = 0; i < files.size(); ++i) {
          const std::string_view file = files.path(i);
          if (file.ends_with(".so") || file.ends_with(".dylib")) paths.push_back(path::join(prefix_, file));
        }
      }
      sort_unique(paths);
      return paths;
    });
  }

  /// How a record might spell an absolute path: as it really is, or through a link to a folder.
  std::vector<std::string> spellings(const std::string& path) const {
    std::vector<std::string> found;
    for (const std::string& whole : {path::normalize(disk_.resolve_parent(path).path), path::normalize(path)}) {
      const std::optional<std::string_view> relative = path::below(whole, prefix_);
      if (relative && !is_one_of(*relative, found)) found.emplace_back(*relative);
      if (text::contains(path, "/../")) break;  // Dropping ".." as text could name another file.
    }
    return found;
  }

  /// Whether a recorded path is another name for `path`, through a link to a folder.
  bool leads_to(const RecordedFile& file, const std::string& path) const {
    return text::equal_folded(disk_.resolve_parent(path::join(prefix_, file.path)).path,
                              disk_.resolve_parent(path).path);
  }

  void add_owner(std::vector<Owner>& owners, const InstalledRecord& record, std::optional<RecordedFile> file) const {
    const Package* package = file ? package_of(record) : nullptr;
    if (file && package != nullptr) owners.push_back({package, path::join(prefix_, file->path), std::move(*file)});
  }

 private:
  void add(std::vector<std::string> paths) {
    for (std::string& path : paths) {
      const InstalledRecord& record = records_.emplace_back(disk_, *store_, prefix_, std::move(path));
      by_name_[canonical_name(record.name())].push_back(&record);
      by_path_[record.path()] = &record;
    }
  }

  PathIndex build_index() const {
    std::vector<PathIndex> parts(records_.size());
    parallel_for(records_.size(), jobs_, [&](std::size_t i) {
      parts[i].add(i, records_[i].files());
      parts[i].finish();
    });
    PathIndex index;
    for (const PathIndex& part : parts) index.add(part);
    index.finish();
    return index;
  }

  /// Older conda packages left INSTALLER saying "pip". Theirs is a RECORD that conda lists and pip has not replaced.
  /// It may be lost, along with INSTALLER.
  bool came_with_conda(const InstalledRecord& wheel) const {
    const std::string list = wheel.list_path();
    const std::string_view relative = path::below(list, prefix_).value_or("");
    const auto lists_it = [&](const InstalledRecord* record) {
      const std::optional<RecordedFile> file = record->is_wheel() ? std::nullopt : record->files().find(relative);
      if (!file) return false;
      const std::string& expected = file->expected_sha256();
      return expected.empty() || !disk_.resolve(list) ||
             expected == to_hex(digest(Hash::sha256, read_text(disk_, list)));
    };
    // Its namesake is nearly always the one, which spares the index.
    return std::ranges::any_of(named(wheel.name()), lists_it) || std::ranges::any_of(candidates(relative), lists_it);
  }

  const fs::Disk& disk_;
  std::string prefix_;
  unsigned jobs_;
  std::shared_ptr<const RecordStore> store_;
  std::deque<InstalledRecord> records_;
  std::map<std::string, std::vector<const InstalledRecord*>> by_name_;
  std::map<std::string_view, const InstalledRecord*> by_path_;
  Lazy<std::vector<const Package*>> packages_;
  Lazy<std::map<std::string_view, const Package*>> by_content_;
  Lazy<std::map<std::string, std::vector<const Package*>>> requirers_;
  Lazy<PathIndex> index_;
  Lazy<std::vector<std::string>> binaries_;
  Memo<const InstalledRecord*, bool> came_with_conda_;
};

Packages::Packages(const fs::Disk& disk, std::string prefix, const std::vector<std::string>& site_packages,
                   unsigned jobs, std::shared_ptr<const RecordStore> store)
    : records_(std::make_unique<Records>(disk, std::move(prefix), site_packages, jobs, std::move(store))) {}

Packages::~Packages() = default;

std::vector<Owner> Packages::owners(const std::string& path) const {
  std::vector<Owner> owners;
  const std::vector<std::string> spellings = records_->spellings(path);
  for (const std::string& relative : spellings) {
    for (const InstalledRecord* record : records_->candidates(relative)) {
      records_->add_owner(owners, *record, record->files().find(relative));
    }
    if (!owners.empty()) return owners;
  }
  if (spellings.empty()) return owners;

  // A client installs through a link to a folder, and records the path that the package gave.
  for (const InstalledRecord* record : records_->candidates(path::leaf(path))) {
    for (const RecordedFile& file : record->files().with_leaf(path::leaf(path))) {
      if (records_->leads_to(file, path)) records_->add_owner(owners, *record, file);
    }
  }
  return owners;
}

const Package* Packages::owner(const std::string& path) const {
  const std::vector<Owner> found = owners(path);
  return found.empty() ? nullptr : found.front().package;
}

std::vector<Owner> Packages::with_leaf(std::string_view leaf) const {
  std::vector<Owner> owners;
  for (const InstalledRecord* record : records_->candidates(leaf)) {
    for (const RecordedFile& file : record->files().with_leaf(leaf)) records_->add_owner(owners, *record, file);
  }
  return owners;
}

const std::vector<std::string>& Packages::listed_binaries() const { return records_->listed_binaries(); }

std::vector<const Package*> Packages::wheels() const {
  std::vector<const Package*> packages;
  for (const InstalledRecord& record : records_->all()) {
    if (const Package* package = record.is_wheel() ? records_->package_of(record) : nullptr)
      packages.push_back(package);
  }
  return packages;
}

const Package* Packages::find(std::string_view name) const {
  // conda tells typing_extensions from typing-extensions, so an exact name wins.
  const Package* best = nullptr;
  for (const InstalledRecord* record : records_->named(name)) {
    if (best != nullptr && record->is_wheel()) break;
    const Package* package = records_->package_of(*record);
    if (package != nullptr && (best == nullptr || package->name == name)) best = package;
  }
  if (best != nullptr && !best->is_wheel()) return best;

  // A record's file may have been renamed, as a synced folder does in a conflict.
  const Package* renamed = records_->conda_package_named(name);
  return renamed != nullptr ? renamed : best;
}

std::vector<const Package*> Packages::with_dependencies(const Package& package) const {
  std::vector<const Package*> found = {&package};
  std::unordered_set<const Package*> seen = {&package};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const std::string& name : found[i]->depends) {
      const Package* needed = find(name);
      if (needed != nullptr && seen.insert(needed).second) found.push_back(needed);
    }
  }
  return found;
}

bool Packages::depends_on(const Package& package, const Package& dependency) const {
  const auto is_it = [&](const std::string& name) { return same_package_name(name, dependency.name); };
  return std::ranges::any_of(with_dependencies(package),
                             [&](const Package* one) { return std::ranges::any_of(one->depends, is_it); });
}

const std::vector<const Package*>& Packages::requirers_of(const Package& package) const {
  return records_->requirers_of(package.name);
}

const FileList& Packages::files(const Package& package) const {
  static const FileList none;
  const InstalledRecord* record = records_->at(package.record);
  return record == nullptr ? none : record->files();
}

std::vector<const Package*> Packages::all() const { return records_->packages(); }

std::vector<UnreadableRecord> Packages::unreadable() const {
  std::vector<UnreadableRecord> records;
  for (const InstalledRecord& record : records_->all()) {
    if (record.package() == nullptr) records.push_back({record.path(), record.fault()});
  }
  return records;
}

std::string Packages::subdir() const {
  std::map<std::string, std::size_t> counts;
  for (const Package* package : all()) {
    if (!package->subdir.empty() && package->subdir != "noarch") ++counts[package->subdir];
  }
  return counts.empty() ? ""
                        : std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

}  // namespace rpathfix::env
