#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/memo.h"
#include "fs/disk.h"
#include "macho/image.h"
#include "macho/signature.h"
#include "macho/symbols.h"

namespace rpathfix::dyld {

/// The facts of one file, each read on first use. They depend on its bytes alone. Threads may share it.
/// A read that fails throws `io`, and one that finds the file gone or replaced throws `changed`.
class ImageFile {
 public:
  ImageFile(std::shared_ptr<const fs::FileView> view, std::string real_path, fs::Stat stat);
  ~ImageFile();

  const fs::Stat& stat() const;
  bool is_in_overlay() const { return stat().id.device == fs::FileId::overlay_device; }
  /// The errno with which this user is denied the file, or zero. With one, image() is of unknown format.
  int error() const;
  const macho::Image& image() const;
  /// Of the whole file, in hex; "" if it cannot be opened.
  const std::string& sha256() const;

  /// These take a slice of image(). imports() and exports() throw Error when the tables are damaged.
  const std::vector<macho::Import>& imports(const macho::Slice& slice) const;
  const macho::Exports& exports(const macho::Slice& slice) const;
  const macho::Signature& signature(const macho::Slice& slice) const;
  const macho::Verdict& verdict(const macho::Slice& slice, unsigned jobs = 1) const;

  using ImportList = std::vector<const macho::Import*>;
  using Targets = std::vector<const macho::Slice*>;
  struct TargetsHash {
    std::size_t operator()(const Targets& targets) const;
  };
  /// Remembers a choice among the imports that depends only on the slices that the dependencies lead to.
  const ImportList& imports_against(const macho::Slice& slice, const Targets& targets,
                                    const std::function<ImportList()>& choose) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Every file read so far, by file id. Threads may share it.
class ImageStore {
 public:
  ImageStore() = default;
  /// For overlays. The disk's files are still read once, into `of_disk`, and the overlays' own go when this does.
  explicit ImageStore(std::shared_ptr<const ImageStore> of_disk) : of_disk_(std::move(of_disk)) {}

  bool is_for_overlays() const { return of_disk_ != nullptr; }

  /// `real_path` must name a regular file. The result lives as long as the store.
  const ImageFile& get(const fs::Disk& disk, const std::string& real_path) const;

  /// ImageFile::imports_against(), for when a target is an overlay's. The file may outlive that, and its address.
  const ImageFile::ImportList& imports_against(const macho::Slice& slice, ImageFile::Targets targets,
                                               const std::function<ImageFile::ImportList()>& choose) const;

 private:
  std::shared_ptr<const ImageStore> of_disk_;
  Memo<fs::FileId, std::unique_ptr<ImageFile>, fs::FileIdHash> files_;
  Memo<ImageFile::Targets, ImageFile::ImportList, ImageFile::TargetsHash> chosen_imports_;
};

}  // namespace rpathfix::dyld
