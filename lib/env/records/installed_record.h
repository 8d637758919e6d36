#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/memo.h"
#include "env/records/file_list.h"
#include "fs/disk.h"

namespace rpathfix::env {

/// The conda records that have been parsed, for all the views of one disk. Threads may share it.
class RecordStore {
 public:
  struct Content {
    std::optional<Package> package;
    std::string fault;  ///< Why there is no package.
    FileList files;
  };

  const Content& get(const fs::Disk& disk, const std::string& path) const;

 private:
  Memo<std::string, Content> contents_;
};

/// A file in conda-meta or a dist-info folder. It is read on first use.
class InstalledRecord {
 public:
  /// `disk`, `store` and `prefix` must outlive this.
  InstalledRecord(const fs::Disk& disk, const RecordStore& store, const std::string& prefix, std::string path);

  const std::string& path() const { return path_; }
  bool is_wheel() const { return !path_.ends_with(".json"); }
  /// Where a wheel lists its files.
  std::string list_path() const { return path_ + (is_egg() ? "/installed-files.txt" : "/RECORD"); }
  /// The package's name, from the record's own.
  std::string name() const;

  /// Null if the record cannot be read, and then fault() says why.
  const Package* package() const;
  const std::string& fault() const;
  const FileList& files() const;

 private:
  bool is_egg() const { return path_.ends_with(".egg-info"); }
  const RecordStore::Content& content() const;

  const fs::Disk& disk_;
  const RecordStore& store_;
  const std::string& prefix_;
  std::string path_;
  Lazy<const RecordStore::Content*> content_;
  /// A copy, since each state of the disk tells its packages apart by their addresses.
  Lazy<std::optional<Package>> package_;
  Lazy<FileList> wheel_files_;
};

}  // namespace rpathfix::env
