#include "fs/confined_view.h"

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/path.h"

namespace rpathfix::fs {
namespace {

class ConfinedView final : public FileView {
 public:
  ConfinedView(std::shared_ptr<const FileView> under, std::vector<std::string> paths)
      : under_(std::move(under)), paths_(std::move(paths)) {}

  OrErrno<Stat> lstat(const std::string& path) const override {
    if (shows(path) || leads_there(path)) return under_->lstat(path);
    if (path == "/") return {{.type = FileType::folder, .mode = 0755}};
    return {.error = ENOENT};
  }

  OrErrno<std::string> readlink(const std::string& path) const override {
    return shows(path) ? under_->readlink(path) : OrErrno<std::string>{.error = ENOENT};
  }

  OrErrno<std::vector<Entry>> list(const std::string& folder) const override {
    if (shows(folder)) return under_->list(folder);
    std::set<std::string> names;
    for (const std::string& shown : paths_) {
      if (const auto rest = path::below(shown, folder)) names.emplace(rest->substr(0, rest->find('/')));
    }
    OrErrno<std::vector<Entry>> entries{.error = names.empty() && folder != "/" ? ENOENT : 0};
    for (const std::string& name : names) {
      if (const OrErrno<Stat> stat = under_->lstat(path::join(folder, name)))
        entries.value.push_back({name, stat.value.type});
    }
    return entries;
  }

  OrErrno<SourcePtr> open(const std::string& path) const override {
    return shows(path) ? under_->open(path) : OrErrno<SourcePtr>{.error = ENOENT};
  }

  std::vector<OrErrno<std::string>> first_bytes(std::span<const std::string> paths) const override {
    const bool shows_all = !paths.empty() && shows(std::string(path::parent(paths.front())));
    return shows_all ? under_->first_bytes(paths) : FileView::first_bytes(paths);
  }

 private:
  bool shows(const std::string& path) const {
    return std::ranges::any_of(paths_, [&](const std::string& shown) { return path::is_within(path, shown); });
  }
  bool leads_there(const std::string& path) const {
    return std::ranges::any_of(paths_, [&](const std::string& shown) { return path::is_within(shown, path); });
  }

  std::shared_ptr<const FileView> under_;
  std::vector<std::string> paths_;
};

}  // namespace

std::shared_ptr<const FileView> confined_view(std::shared_ptr<const FileView> under, std::vector<std::string> paths) {
  return std::make_shared<ConfinedView>(std::move(under), std::move(paths));
}

}  // namespace rpathfix::fs
