#include "fs/overlay_view.h"

#include <atomic>
#include <cerrno>
#include <utility>

#include "base/path.h"

namespace rpathfix::fs {
namespace {

/// Facts about a file are cached by its id, so no two overlay files may ever share one.
FileId fresh_id() {
  static std::atomic<std::uint64_t> next = 0;
  return {.device = FileId::overlay_device, .inode = next++};
}

}  // namespace

OverlayView::OverlayView(std::shared_ptr<const FileView> under) : under_(std::move(under)) {}

void OverlayView::put_file(const std::string& path, SourcePtr content, std::uint32_t mode) {
  const Stat stat{.type = FileType::regular, .id = fresh_id(), .size = content->size(), .mode = mode};
  put(path, {.stat = {stat}, .content = std::move(content)});
}

void OverlayView::put_copy(const std::string& path, std::string original) {
  put(path, {.stat = {{.type = FileType::regular, .id = fresh_id()}}, .original = std::move(original)});
}

void OverlayView::put_link(const std::string& path, std::string target) {
  put(path, {.stat = {{.type = FileType::link, .id = fresh_id(), .mode = 0777}}, .target = std::move(target)});
}

void OverlayView::put_folder(const std::string& path) {
  if (!lstat(path)) put(path, {.stat = {{.type = FileType::folder, .id = fresh_id(), .mode = 0755}}});
}

void OverlayView::remove(const std::string& path) {
  children_[std::string(path::parent(path))][std::string(path::leaf(path))].reset();
  nodes_[path] = {.stat = {.error = ENOENT}};
}

void OverlayView::put(const std::string& path, Node node) {
  std::string at = path;
  do {
    std::string folder(path::parent(at));
    children_[folder][std::string(path::leaf(at))] = node.stat.value.type;
    nodes_[at] = std::move(node);
    node = {.stat = {{.type = FileType::folder, .id = fresh_id(), .mode = 0755}}};
    at = std::move(folder);
  } while (at.size() > 1 && !lstat(at));
}

OrErrno<Stat> OverlayView::lstat(const std::string& path) const {
  const auto found = nodes_.find(path);
  if (found == nodes_.end()) return under_->lstat(path);
  const Node& node = found->second;
  if (node.original.empty()) return node.stat;
  const OrErrno<Stat> original = under_->lstat(node.original);
  OrErrno<Stat> copy = {node.stat.value, original.error};
  copy.value.size = original.value.size;
  copy.value.mode = original.value.mode & 0777U;
  return copy;
}

OrErrno<std::string> OverlayView::readlink(const std::string& path) const {
  const auto found = nodes_.find(path);
  if (found == nodes_.end()) return under_->readlink(path);
  const Node& node = found->second;
  if (!node.stat) return {.error = node.stat.error};
  return {node.target, node.stat.value.type == FileType::link ? 0 : EINVAL};
}

OrErrno<std::vector<Entry>> OverlayView::list(const std::string& folder) const {
  OrErrno<std::vector<Entry>> entries = nodes_.contains(folder) ? OrErrno<std::vector<Entry>>{} : under_->list(folder);
  const auto added = children_.find(folder);
  if (!entries || added == children_.end()) return entries;
  std::erase_if(entries.value, [&](const Entry& entry) { return added->second.contains(entry.name); });
  for (const auto& [name, type] : added->second) {
    if (type) entries.value.push_back({name, *type});
  }
  return entries;
}

OrErrno<SourcePtr> OverlayView::open(const std::string& path) const {
  const auto found = nodes_.find(path);
  if (found == nodes_.end()) return under_->open(path);
  const Node& node = found->second;
  if (!node.stat) return {.error = node.stat.error};
  if (!node.original.empty()) return under_->open(node.original);
  return {node.content, node.content ? 0 : EINVAL};
}

std::vector<OrErrno<std::string>> OverlayView::first_bytes(std::span<const std::string> paths) const {
  std::vector<OrErrno<std::string>> starts = under_->first_bytes(paths);
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (nodes_.contains(paths[i])) starts[i] = FileView::first_bytes(paths.subspan(i, 1)).front();
  }
  return starts;
}

}  // namespace rpathfix::fs
