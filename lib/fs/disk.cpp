#include "fs/disk.h"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"

namespace rpathfix::fs {
namespace {

class ReopeningSource final : public Source {
 public:
  ReopeningSource(std::shared_ptr<const FileView> view, std::string path, std::uint64_t size)
      : view_(std::move(view)), path_(std::move(path)), size_(size) {}
  std::uint64_t size() const override { return size_; }

 private:
  void fill(std::uint64_t offset, std::span<char> into) const override {
    const OrErrno<SourcePtr> file = view_->open(path_);
    if (!file || file.value->size() != size_) fail_as_changed(path_);
    file.value->read_into(offset, into);
  }

  std::shared_ptr<const FileView> view_;
  std::string path_;
  std::uint64_t size_;
};

/// Takes the first name off `rest`, which then is empty or starts with a slash.
std::string take_name(std::string& rest) {
  const std::size_t start = std::min(rest.find_first_not_of('/'), rest.size());
  const std::size_t end = std::min(rest.find('/', start), rest.size());
  std::string name = rest.substr(start, end - start);
  rest.erase(0, end);
  return name;
}

}  // namespace

Disk::Disk(std::shared_ptr<const FileView> view) : view_(std::move(view)) {}

const Resolved& Disk::resolve(const std::string& path) const {
  return resolved_.get(path, [&] { return walk(path, true); });
}

Resolved Disk::resolve_parent(const std::string& path) const { return walk(path, false); }

/// The path's folder if that is a real path, or "". Many paths share one, and the way to it has no links to count.
std::string_view Disk::real_folder_in(std::string_view path) const {
  constexpr std::ptrdiff_t deepest = 32;  // Each level is a call on the stack.
  const std::string_view folder = path::parent(path);
  if (folder.size() < 2 || std::ranges::count(folder, '/') > deepest) return {};
  const Resolved& known = resolve(std::string(folder));
  return known.is_folder() && known.path == folder ? folder : std::string_view();
}

Resolved Disk::walk(std::string_view path, bool follow_last) const {
  if (!path::is_absolute(path) || text::contains(path, {"\0", 1})) return {.path = std::string(path), .error = ENOENT};
  if (path.size() >= limits::path_bytes) return {.path = std::string(path), .error = ENAMETOOLONG};

  const std::string_view start = real_folder_in(path);
  Resolved at{.path = start.empty() ? "/" : std::string(start), .type = FileType::folder};
  std::string rest(path.substr(start.size()));
  for (int hops = 0; !rest.empty();) {
    const std::string name = take_name(rest);
    const auto stop = [&](int error) {
      return Resolved{path::join(at.path, name) + rest, FileType::other, error, std::move(at.links)};
    };
    if (at.type != FileType::folder) return stop(ENOTDIR);
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      at.path.resize(path::parent(at.path).size());
      continue;
    }

    const OrErrno<Entry> entry = find(at.path, name);
    if (!entry) return stop(entry.error);
    std::string child = path::join(at.path, entry.value.name);
    if (entry.value.type != FileType::link || (rest.empty() && !follow_last)) {
      at.type = entry.value.type;
      at.path = at.type == FileType::folder ? through_firmlink(std::move(child)) : std::move(child);
      continue;
    }

    const OrErrno<std::string> target = view_->readlink(child);
    if (!target) return stop(target.error);
    if (++hops > limits::link_hops) return stop(ELOOP);
    if (rest.empty()) at.links.push_back(std::move(child));
    if (path::is_absolute(target.value)) at.path = "/";
    rest.insert(0, target.value);
  }
  return at;
}

/// A firmlink looks like a folder, so only identity shows that /System/Volumes/Data/Users is /Users. The kernel gives
/// dyld the short name.
std::string Disk::through_firmlink(std::string real_folder) const {
  const std::optional<std::string_view> rest = path::below(real_folder, "/System/Volumes/Data");
  if (!rest) return real_folder;
  std::string at_root = "/";
  for (const std::string_view name : path::components(*rest)) {
    at_root = path::join(at_root, name);
    if (stat(at_root).value.type != FileType::folder) return real_folder;
  }
  return stat(at_root).value.id == stat(real_folder).value.id ? at_root : real_folder;
}

bool Disk::same_folder(const std::string& a, const std::string& b) const {
  const Resolved& first = resolve(a);
  const Resolved& second = resolve(b);
  if (!first.is_folder() || !second.is_folder()) return false;
  return first.path == second.path || (stat(first.path) && stat(first.path).value.id == stat(second.path).value.id);
}

OrErrno<Entry> Disk::find(const std::string& real_folder, std::string_view name) const {
  const OrErrno<std::vector<Entry>>& listing = entries(real_folder);
  const auto before = [](std::string_view a, std::string_view b) { return text::compare_folded(a, b) < 0; };
  const auto alike = std::ranges::equal_range(listing.value, name, before, &Entry::name);
  if (!alike.empty()) {
    const auto exact = std::ranges::find(alike, name, &Entry::name);
    return {exact == alike.end() ? alike.front() : *exact};
  }
  if (listing) return {.error = ENOENT};
  // A folder may be searchable though it cannot be listed.
  const OrErrno<Stat>& found = stat(path::join(real_folder, name));
  return {{std::string(name), found.value.type}, found.error};
}

const OrErrno<std::vector<Entry>>& Disk::entries(const std::string& real_folder) const {
  return listings_.get(real_folder, [&] {
    OrErrno<std::vector<Entry>> listing = view_->list(real_folder);
    std::ranges::sort(listing.value, [](const Entry& a, const Entry& b) {
      const int order = text::compare_folded(a.name, b.name);
      return order != 0 ? order < 0 : a.name < b.name;
    });
    return listing;
  });
}

const std::vector<Entry>& Disk::list(const std::string& folder) const {
  static const std::vector<Entry> none;
  const Resolved& real = resolve(folder);
  return real.is_folder() ? entries(real.path).value : none;
}

const OrErrno<Stat>& Disk::stat(const std::string& real_path) const {
  return stats_.get(real_path, [&] { return view_->lstat(real_path); });
}

const std::string& Disk::quarantine(const std::string& real_path) const {
  return quarantines_.get(real_path, [&] { return view_->quarantine(real_path); });
}

std::string Disk::link_target(const std::string& path) const {
  const Resolved link = resolve_parent(path);
  return link && link.type == FileType::link ? view_->readlink(link.path).value : std::string();
}

OrErrno<SourcePtr> Disk::open(const std::string& path) const {
  const Resolved& real = resolve(path);
  if (!real) return {.error = real.error};
  if (!real.is_file()) return {.error = real.is_folder() ? EISDIR : EINVAL};
  return view_->open(real.path);
}

SourcePtr Disk::content(const std::string& path) const {
  const OrErrno<SourcePtr> file = open(path);
  if (!file) {
    const bool has_gone = file.error == ENOENT && resolve(path);
    fail(has_gone ? errc::changed : errc::io, "cannot read {}: {}", path, std::generic_category().message(file.error));
  }
  return std::make_shared<ReopeningSource>(view_, resolve(path).path, file.value->size());
}

std::optional<std::string> Disk::read(const std::string& path, std::size_t most) const {
  const OrErrno<SourcePtr> file = open(path);
  if (!file) return std::nullopt;
  if (file.value->size() > most) fail(errc::limit, "{} is larger than the limit of {} bytes", path, most);
  return file.value->read(0, file.value->size());
}

}  // namespace rpathfix::fs
