#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dyld/image_store.h"

namespace rpathfix::dyld {

/// A position in an ImageList.
using ImageIndex = std::size_t;

/// What became of one dylib load command.
struct Edge {
  std::optional<ImageIndex> target;
  bool reexport = false;
  /// Its failure has been reported, so nothing is known of the symbols that it should have brought.
  bool failed = false;
};

struct LoadedImage {
  std::string path;                     ///< The real path, or the install name of a library in the shared cache.
  const ImageFile* file = nullptr;      ///< Null in the shared cache.
  const macho::Slice* slice = nullptr;  ///< Null in the shared cache.
  std::string opened_as;                ///< The path that led to it, which macOS 11 goes on using.
  std::vector<Edge> edges;              ///< By ordinal. They stop short where loading did.
  bool overrides_cache = false;         ///< It is on the disk, and was taken in place of a library in the shared cache.
};

/// A process's images in load order. After a dlopen it begins with the host's, which it shares and never copies.
class ImageList {
 public:
  class Iterator {
   public:
    using value_type = LoadedImage;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const ImageList& list, ImageIndex index) : list_(&list), index_(index) {}

    const LoadedImage& operator*() const { return (*list_)[index_]; }
    const LoadedImage* operator->() const { return &**this; }
    Iterator& operator++() { return *this = {*list_, index_ + 1}; }
    Iterator operator++(int) { return {*list_, index_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const ImageList* list_ = nullptr;
    ImageIndex index_ = 0;
  };

  ImageList() = default;
  explicit ImageList(std::shared_ptr<const ImageList> host);

  /// The reference lasts until the next add().
  const LoadedImage& operator[](ImageIndex index) const;
  std::size_t size() const { return first_own_ + own_.size(); }
  bool empty() const { return size() == 0; }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, size()}; }

  /// Throws `limit` when the process has too many.
  ImageIndex add(LoadedImage image);
  /// The image must not be the host's.
  void add_edge(ImageIndex from, Edge edge) { own_[from - first_own_].edges.push_back(edge); }

  // Where several images qualify, the earliest wins.

  /// By real path or install name, which is what dyld calls a match.
  std::optional<ImageIndex> matching(const std::string& name) const;
  std::optional<ImageIndex> with_install_name(const std::string& name) const;
  std::optional<ImageIndex> opened_as(const std::string& path) const;
  std::optional<ImageIndex> with_file(const ImageFile& file) const;
  /// By the leaf of its install name or of the path that led to it.
  std::optional<ImageIndex> with_leaf(const std::string& leaf) const;

 private:
  template <typename Key>
  using Index = std::unordered_map<Key, ImageIndex>;

  template <typename Key>
  std::optional<ImageIndex> find(Index<Key> ImageList::* index, const Key& key) const;

  std::shared_ptr<const ImageList> host_;
  ImageIndex first_own_ = 0;
  std::vector<LoadedImage> own_;
  Index<std::string> by_match_;
  Index<std::string> by_install_name_;
  Index<std::string> by_opened_path_;
  Index<std::string> by_leaf_;
  Index<const ImageFile*> by_file_;
};

}  // namespace rpathfix::dyld
