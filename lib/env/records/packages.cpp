// Records are large (5 MB for pandas and what it needs), and most questions are about one path. So each stage is lazy:
// the list of records comes from folder names alone; the first question about a path skims all records into a
// PathIndex; and only the records that the index names are parsed and kept.
#include "env/records/packages.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "base/digest.h"
#include "base/fail.h"
#include "base/folding.h"
#include "base/lists.h"
#include "base/memo.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/records/path_index.h"
#include "env/records/record.h"
#include "env/records/wheel.h"

namespace rpathfix::env {

/// A file in conda-meta or a dist-info folder, and what has been read from it so far.
class Record {
 public:
  Record(const fs::Disk& disk, const std::string& prefix, std::string path)
      : disk_(disk), prefix_(prefix), path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  bool is_wheel() const { return !path_.ends_with(".json"); }
  bool is_egg() const { return path_.ends_with(".egg-info"); }
  /// Where a wheel lists its files.
  std::string list_path() const { return path_ + (is_egg() ? "/installed-files.txt" : "/RECORD"); }

  /// The package's name, from the record's own.
  std::string name() const {
    const std::string_view leaf = path::leaf(path_);
    if (is_wheel()) return std::string(leaf.substr(0, leaf.find('-')));
    return Dist::parse(leaf).value_or(Dist{}).name;
  }

  /// Null if the record cannot be read, and then fault() says why.
  const Package* package() const {
    const std::optional<Package>& package = summary().package;
    return package ? &*package : nullptr;
  }
  const std::string& fault() const { return summary().fault; }

  const FileList& files() const {
    return files_.get([&] {
      if (is_wheel()) return FileList(read_files());
      const Json record = read_json(disk_, path_);
      // Who asks for the files will ask for the package next.
      if (record.is_object()) summary(record);
      return FileList(files_in_record(record));
    });
  }

  std::vector<RecordedFile> read_files() const {
    if (!is_wheel()) return files_in_record(read_json(disk_, path_));
    const std::string list = read_text(disk_, list_path());
    return is_egg() ? files_in_egg_list(list, path_, prefix_)
                    : files_in_wheel_record(list, path::parent(path_), prefix_);
  }

  std::vector<std::string> skim_binaries() const {
    const std::string json = is_wheel() ? "" : read_text(disk_, path_);
    std::vector<std::string> paths;
    if (is_wheel() || text::contains(json, "\\")) {
      for (RecordedFile& file : read_files()) {
        if (file.path.ends_with(".so") || file.path.ends_with(".dylib")) paths.push_back(std::move(file.path));
      }
      return paths;
    }
    // With no escapes, a string lies between two quotes.
    for (const std::string_view ending : {".so\"", ".dylib\""}) {
      for (std::size_t at = json.find(ending); at != std::string::npos; at = json.find(ending, at + 1)) {
        const std::size_t start = json.rfind('"', at) + 1;
        paths.push_back(json.substr(start, at + ending.size() - 1 - start));
      }
    }
    return paths;
  }

 private:
  struct Summary {
    std::optional<Package> package;
    std::string fault;
  };

  const Summary& summary(const std::optional<Json>& parsed = {}) const {
    return summary_.get([&]() -> Summary {
      try {
        return {.package = parsed ? package_in(*parsed) : read_package()};
      } catch (const Error& error) {
        rethrow_if_read_failed(error);
        return {.fault = error.what()};
      }
    });
  }

  Package read_package() const {
    if (is_wheel()) {
      const std::string metadata = read_text(disk_, path_ + (is_egg() ? "/PKG-INFO" : "/METADATA"));
      return package_in_dist_info(path_, metadata, read_text(disk_, path_ + "/INSTALLER"));
    }
    const std::optional<std::string> json = disk_.read(path_);
    if (!json) fail(errc::malformed, "it cannot be opened");
    return package_in(Json::parse(*json));
  }

  Package package_in(const Json& record) const {
    Package package = package_in_record(record);
    package.record = path_;
    return package;
  }

  const fs::Disk& disk_;
  const std::string& prefix_;
  std::string path_;
  Lazy<Summary> summary_;
  Lazy<FileList> files_;
};

class Packages::Records {
 public:
  Records(const fs::Disk& disk, std::string prefix, const std::vector<std::string>& site_packages, unsigned jobs)
      : disk_(disk), prefix_(std::move(prefix)), jobs_(jobs) {
    add(paths_in(disk_, path::join(prefix_, "conda-meta"), ".json"));
    std::vector<std::string> wheels;
    for (const std::string& folder : site_packages) append(wheels, paths_in(disk_, folder, "-info"));
    std::erase_if(wheels, [&](const std::string& folder) {
      if (folder.ends_with(".egg-info")) return !disk_.resolve(folder + "/installed-files.txt");
      return !folder.ends_with(".dist-info") || !disk_.resolve(folder).is_folder() ||
             text::trim(read_text(disk_, folder + "/INSTALLER")) == "conda";
    });
    add(std::move(wheels));
  }

  /// conda's records first, each kind by name.
  const std::deque<Record>& all() const { return records_; }

  /// Null for a record that cannot be read, and for a dist-info folder that a conda package brought.
  const Package* package_of(const Record& record) const {
    const auto is_condas = [&] { return came_with_conda(record); };
    return record.is_wheel() && came_with_conda_.get(&record, is_condas) ? nullptr : record.package();
  }

  const std::vector<const Package*>& packages() const {
    return packages_.get([&] {
      parallel_for(records_.size(), jobs_, [&](std::size_t i) { records_[i].package(); });
      std::vector<const Package*> packages;
      for (const Record& record : records_) {
        if (const Package* package = package_of(record)) packages.push_back(package);
      }
      return packages;
    });
  }

  std::vector<const Record*> named(std::string_view name) const {
    const auto found = by_name_.find(canonical_name(name));
    return found == by_name_.end() ? std::vector<const Record*>() : found->second;
  }

  /// The records that may list a relative path or a leaf name, or be those of a conda package of that name.
  std::vector<const Record*> candidates(std::string_view path_or_leaf) const {
    std::vector<const Record*> found;
    for (const std::size_t i : index_.get([&] { return build_index(); }).lists_with(path_or_leaf)) {
      found.push_back(&records_[i]);
    }
    return found;
  }

  unsigned jobs() const { return jobs_; }

  const std::vector<std::string>& listed_binaries() const {
    return binaries_.get([&] {
      std::vector<std::vector<std::string>> skimmed(records_.size());
      parallel_for(records_.size(), jobs_, [&](std::size_t i) { skimmed[i] = records_[i].skim_binaries(); });
      std::vector<std::string> paths;
      for (const std::vector<std::string>& listed : skimmed) {
        for (const std::string& relative : listed) {
          if (path::is_contained(relative)) paths.push_back(path::join(prefix_, relative));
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

  void add_owner(std::vector<Owner>& owners, const Record& record, const RecordedFile* file) const {
    const Package* package = file != nullptr ? package_of(record) : nullptr;
    if (package != nullptr) owners.push_back({package, path::join(prefix_, file->path), *file});
  }

 private:
  void add(std::vector<std::string> paths) {
    for (std::string& path : paths) {
      const Record& record = records_.emplace_back(disk_, prefix_, std::move(path));
      by_name_[canonical_name(record.name())].push_back(&record);
    }
  }

  PathIndex build_index() const {
    std::vector<PathIndex> parts(records_.size());
    parallel_for(records_.size(), jobs_, [&](std::size_t i) {
      const Record& record = records_[i];
      if (record.is_wheel() || !parts[i].add_json(i, read_text(disk_, record.path()))) {
        parts[i].add(i, record.read_files());
        if (!record.is_wheel() && record.package() != nullptr) parts[i].add_path(i, record.package()->name);
      }
      parts[i].finish();
    });
    PathIndex index;
    for (const PathIndex& part : parts) index.add(part);
    index.finish();
    return index;
  }

  /// Older conda packages left INSTALLER saying "pip". Theirs is a RECORD that conda lists and pip has not replaced.
  bool came_with_conda(const Record& wheel) const {
    const std::string list = wheel.list_path();
    const std::string_view relative = path::below(list, prefix_).value_or("");
    return std::ranges::any_of(candidates(relative), [&](const Record* record) {
      const RecordedFile* file = record->is_wheel() ? nullptr : record->files().find(relative);
      if (file == nullptr) return false;
      const std::string& expected = file->expected_sha256();
      return expected.empty() || expected == to_hex(digest(Hash::sha256, read_text(disk_, list)));
    });
  }

  const fs::Disk& disk_;
  std::string prefix_;
  unsigned jobs_;
  std::deque<Record> records_;
  std::map<std::string, std::vector<const Record*>> by_name_;
  Lazy<std::vector<const Package*>> packages_;
  Lazy<PathIndex> index_;
  Lazy<std::vector<std::string>> binaries_;
  Memo<const Record*, bool> came_with_conda_;
};

Packages::Packages(const fs::Disk& disk, std::string prefix, const std::vector<std::string>& site_packages,
                   unsigned jobs)
    : records_(std::make_unique<Records>(disk, std::move(prefix), site_packages, jobs)) {}

Packages::~Packages() = default;

std::vector<Owner> Packages::owners(const std::string& path) const {
  std::vector<Owner> owners;
  const std::vector<std::string> spellings = records_->spellings(path);
  for (const std::string& relative : spellings) {
    for (const Record* record : records_->candidates(relative)) {
      records_->add_owner(owners, *record, record->files().find(relative));
    }
    if (!owners.empty()) return owners;
  }
  if (spellings.empty()) return owners;

  // A client installs through a link to a folder, and records the path that the package gave.
  for (const Record* record : records_->candidates(path::leaf(path))) {
    for (const RecordedFile* file : record->files().with_leaf(path::leaf(path))) {
      if (records_->leads_to(*file, path)) records_->add_owner(owners, *record, file);
    }
  }
  return owners;
}

void Packages::read_records_of(const std::vector<std::string>& paths) const {
  std::vector<const Record*> records;
  for (const std::string& path : paths) {
    for (const std::string& relative : records_->spellings(path)) append(records, records_->candidates(relative));
  }
  sort_unique(records);
  parallel_for(records.size(), records_->jobs(), [&](std::size_t i) { records[i]->files(); });
}

const Package* Packages::owner(const std::string& path) const {
  const std::vector<Owner> found = owners(path);
  return found.empty() ? nullptr : found.front().package;
}

std::vector<Owner> Packages::with_leaf(std::string_view leaf) const {
  std::vector<Owner> owners;
  for (const Record* record : records_->candidates(leaf)) {
    for (const RecordedFile* file : record->files().with_leaf(leaf)) records_->add_owner(owners, *record, file);
  }
  return owners;
}

const std::vector<std::string>& Packages::listed_binaries() const { return records_->listed_binaries(); }

std::vector<const Package*> Packages::wheels() const {
  std::vector<const Package*> packages;
  for (const Record& record : records_->all()) {
    if (const Package* package = record.is_wheel() ? records_->package_of(record) : nullptr)
      packages.push_back(package);
  }
  return packages;
}

const Package* Packages::find(std::string_view name) const {
  // conda tells typing_extensions from typing-extensions, so an exact name wins.
  const Package* best = nullptr;
  for (const Record* record : records_->named(name)) {
    if (best != nullptr && record->is_wheel()) break;
    const Package* package = records_->package_of(*record);
    if (package != nullptr && (best == nullptr || package->name == name)) best = package;
  }
  if (best != nullptr && !best->is_wheel()) return best;

  // A record's file may have been renamed, as a synced folder does in a conflict.
  for (const Record* record : records_->candidates(name)) {
    const Package* package = record->is_wheel() ? nullptr : record->package();
    if (package != nullptr && package->name == name) return package;
  }
  return best;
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

std::vector<RecordedFile> Packages::files(const Package& package) const {
  const auto found = std::ranges::find(records_->all(), package.record, &Record::path);
  return found == records_->all().end() ? std::vector<RecordedFile>() : found->read_files();
}

std::vector<const Package*> Packages::all() const { return records_->packages(); }

std::vector<UnreadableRecord> Packages::unreadable() const {
  std::vector<UnreadableRecord> records;
  for (const Record& record : records_->all()) {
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
