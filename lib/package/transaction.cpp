// An overlay is changed as a client changes the disk: the old packages' files go, and then the new ones' come, with a
// record for each. Most files are only references to the cache. One that holds the prefix is rewritten and signed again
// in memory. A copy from another environment has that one's prefix in place of a placeholder, so its load paths are
// edited instead.
#include "package/transaction.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/digest.h"
#include "base/fail.h"
#include "base/lists.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/source_search.h"
#include "base/text.h"
#include "edit/editor.h"
#include "env/formats/reading.h"
#include "env/records/record.h"
#include "env/records/wheel.h"
#include "fs/overlay_view.h"
#include "macho/image.h"
#include "package/placeholder.h"
#include "package/prefix_move.h"

namespace rpathfix::package {
namespace {

/// "3.11", or "3.13t" for a python without the global lock.
std::string python_version_after(const Environment& environment, const Transaction& transaction) {
  for (const LocalPackage& local : transaction.link) {
    const Package& package = local.package;
    if (package.name != "python") continue;
    const std::string series(env::series_of(package.version));
    return package.build.ends_with('t') ? series + "t" : series;
  }
  return environment.python_version();
}

/// A client links them again when python changes, from files that are the same for every python.
Transaction with_noarch_packages(const Environment& environment, Transaction transaction) {
  if (environment.python_version().empty() ||
      python_version_after(environment, transaction) == environment.python_version())
    return transaction;
  for (const Package* package : environment.packages().all()) {
    if (!package->is_noarch_python || std::ranges::count(transaction.unlink, package) > 0 ||
        std::ranges::count(transaction.unseen, package->name, &Package::name) > 0)
      continue;
    transaction.unlink.push_back(package);
    transaction.link.push_back({*package, environment.prefix(), true, environment.packages().files(*package).copy()});
    std::erase_if(transaction.link.back().files, [&](const env::RecordedFile& file) {
      return !environment.disk().resolve_parent(path::join(environment.prefix(), file.path));
    });
  }
  return transaction;
}

/// Another environment's copy has that one's prefix written in, which its hashes show. An entry point has none.
bool holds_prefix(const LocalPackage& local, const env::RecordedFile& file) {
  return local.is_installed ? file.had_prefix_written_in() || (file.sha256.empty() && file.path.starts_with("bin/"))
                            : !file.placeholder.empty();
}

/// A file with some content, a copy of a file on the disk, or else a link.
struct NewFile {
  std::string place;
  SourcePtr content = {};
  std::uint32_t mode = 0644;
  std::string original = {};
  std::string link_target = {};
};

class Linker {
 public:
  Linker(const Environment& environment, std::string python_version)
      : environment_(environment),
        disk_(environment.disk()),
        python_version_(std::move(python_version)),
        overlay_(std::make_shared<fs::OverlayView>(disk_.view())) {}

  /// A client deletes each listed path, even one that another package lists too, and then the folders left empty.
  void unlink(const std::vector<const Package*>& packages) {
    std::vector<std::vector<std::string>> paths(packages.size());
    parallel_for(packages.size(), environment_.jobs(), [&](std::size_t i) { paths[i] = files_on_disk(*packages[i]); });
    for (std::size_t i = 0; i < packages.size(); ++i) {
      std::set<std::string_view, std::greater<>> folders;
      for (const std::string& file : paths[i]) {
        overlay_->remove(file);
        folders.insert(path::parent(file));
      }
      overlay_->remove(disk_.resolve_parent(packages[i]->record).path);
      for (const std::string_view folder : folders) {
        if (overlay_->list(std::string(folder)).value.empty()) overlay_->remove(std::string(folder));
      }
    }
  }

  /// Without its line in the history, a package that was removed on purpose would look lost.
  void log_removals(const Transaction& transaction) {
    std::string lines;
    for (const Package* package : transaction.unlink) {
      const auto is_it = [&](const LocalPackage& local) { return local.package.name == package->name; };
      if (std::ranges::none_of(transaction.link, is_it)) lines += "-" + package->dist() + "\n";
    }
    if (lines.empty()) return;
    const std::string history = real_place("conda-meta/history");
    put({history, memory_source(env::read_text(disk_, history) + "\n==>  <==\n" + lines)});
  }

  /// The later of two packages wins a path that both have.
  void link(const std::vector<LocalPackage>& packages) {
    std::vector<std::vector<NewFile>> files(packages.size());
    parallel_for(packages.size(), environment_.jobs(), [&](std::size_t i) { files[i] = files_from(packages[i]); });
    for (std::vector<NewFile>& of_package : files) {
      for (NewFile& file : of_package) put(std::move(file));
    }
  }

  /// Adds its files and links to `laid`.
  void link(const Unpacked& archive, LaidArchive& laid) {
    const LocalPackage local{.package = archive.package};
    for (const std::string& folder : archive.folders) overlay_->put_folder(real_place(installed_path(local, folder)));
    std::vector<env::RecordedFile> linked;
    for (const Unpacked::File& file : archive.files) {
      env::RecordedFile& installed = linked.emplace_back(file.recorded);
      installed.path = installed_path(local, file.recorded.path);
      const std::string& place = laid.files.emplace_back(real_place(installed.path));
      if (file.content == nullptr) {
        overlay_->put_link(place, file.link_target);
        continue;
      }
      const SourcePtr content = with_prefix(file.recorded, file.content);
      if (content != file.content) {
        installed.sha256.clear();
        laid.with_prefix.push_back(place);
      }
      overlay_->put_file(place, content, file.mode);
    }
    put(record_for(archive.package, linked));
  }

  std::shared_ptr<const fs::FileView> view() && { return std::move(overlay_); }

 private:
  std::string real_place(const std::string& relative) const {
    return path::normalize(disk_.resolve_parent(path::join(environment_.prefix(), relative)).path);
  }

  void put(NewFile file) {
    if (file.content) {
      overlay_->put_file(file.place, std::move(file.content), file.mode);
    } else if (!file.original.empty()) {
      overlay_->put_copy(file.place, std::move(file.original));
    } else {
      overlay_->put_link(file.place, std::move(file.link_target));
    }
  }

  std::vector<std::string> files_on_disk(const Package& package) const {
    std::vector<std::string> paths;
    for (const env::ListedFile file : environment_.packages().files(package)) {
      fs::Resolved place = disk_.resolve_parent(path::join(environment_.prefix(), file.path));
      if (place && !place.is_folder()) paths.push_back(std::move(place.path));
    }
    return paths;
  }

  /// With its record.
  std::vector<NewFile> files_from(const LocalPackage& local) const {
    std::vector<NewFile> files;
    std::vector<env::RecordedFile> linked;
    for (const env::RecordedFile& file : local.files) {
      if (file.type == env::RecordedFile::Type::folder) continue;
      const fs::Resolved source = disk_.resolve_parent(path::join(local.folder, file.path));
      env::RecordedFile& installed = linked.emplace_back(file);
      installed.path = installed_path(local, file.path);
      if (!source || !path::is_within(source.path, local.folder)) continue;

      const std::string place = real_place(installed.path);
      if (source.type == fs::FileType::link) {
        files.push_back({.place = place, .link_target = disk_.link_target(source.path)});
      } else if (source.is_file() && !holds_prefix(local, file)) {
        files.push_back({.place = place, .original = source.path});
      } else if (disk_.open(source.path)) {
        const SourcePtr original = disk_.content(source.path);
        const SourcePtr content = installed_content(local, file, original, place);
        if (content != original) installed.sha256_in_prefix = sha256_hex(*content);
        files.push_back({place, content, disk_.stat(source.path).value.mode & 0777U});
      }
    }
    files.push_back(record_for(local.package, linked));
    return files;
  }

  NewFile record_for(const Package& package, const std::vector<env::RecordedFile>& files) const {
    if (package.is_wheel()) {
      return {real_place(installed_path({.package = package}, package.record + "/RECORD")),
              memory_source(env::wheel_record_of(files))};
    }
    return {real_place("conda-meta/" + text::replace_all(package.dist(), "/", "_") + ".json"),
            memory_source(env::record_of(package, files))};
  }

  std::string installed_path(const LocalPackage& local, const std::string& listed) const {
    if (!local.package.is_noarch_python) return listed;
    const std::string packaged = local.is_installed ? env::noarch_path(listed) : listed;
    if (packaged.starts_with("site-packages/")) return "lib/python" + python_version_ + "/" + packaged;
    const std::optional<std::string_view> script = path::below(packaged, "python-scripts");
    return script ? path::join("bin", *script) : listed;
  }

  SourcePtr with_prefix(const env::RecordedFile& file, const SourcePtr& original) const {
    try {
      return replace_utf8_placeholder(original, file.placeholder, file.mode, environment_.prefix());
    } catch (const Error& error) {
      rethrow_if_read_failed(error);
      return original;  // The check then finds the placeholder, if anything is loaded by it.
    }
  }

  SourcePtr installed_content(const LocalPackage& local, const env::RecordedFile& file, const SourcePtr& original,
                              const std::string& place) const {
    try {
      SourcePtr content = local.is_installed ? original : with_prefix(file, original);
      const macho::Image image = macho::read_image(*content);
      if (image.slices.empty() && (!local.is_installed || !is_text(*content))) return content;
      const PrefixMove move({local.folder}, environment_.prefix());
      if (image.slices.empty()) return memory_source(move.moved_text(content->read(0, content->size())));
      return edit::edited(content, local.is_installed ? move.edits_for(image) : std::vector<edit::Edit>(), place);
    } catch (const Error& error) {
      rethrow_if_read_failed(error);
      return original;  // Damage is for the check to find.
    }
  }

  const Environment& environment_;
  const fs::Disk& disk_;
  std::string python_version_;
  std::shared_ptr<fs::OverlayView> overlay_;
};

}  // namespace

std::shared_ptr<const fs::FileView> lay_over(const Environment& environment, const Transaction& transaction) {
  Linker linker(environment, python_version_after(environment, transaction));
  const Transaction whole = with_noarch_packages(environment, transaction);
  linker.unlink(whole.unlink);
  linker.link(whole.link);
  linker.log_removals(transaction);
  return std::move(linker).view();
}

LaidArchive lay_over(const Environment& environment, const Unpacked& archive,
                     const std::vector<const Unpacked*>& required) {
  std::vector<const Unpacked*> all = required;
  all.push_back(&archive);
  Transaction packages;
  for (const Unpacked* one : all) packages.link.push_back({.package = one->package});
  Linker linker(environment, python_version_after(environment, packages));
  for (const Unpacked* one : all) {
    // pip removes whatever has that name, and conda only its own.
    const Package* installed = environment.packages().find(one->package.name);
    if (installed != nullptr && (one->package.is_wheel() || is_conda_package(installed))) linker.unlink({installed});
  }
  LaidArchive laid;
  for (const Unpacked* one : all) {
    laid.files.clear();
    linker.link(*one, laid);
  }
  sort_unique(laid.files);
  sort_unique(laid.with_prefix);
  laid.view = std::move(linker).view();
  return laid;
}

}  // namespace rpathfix::package
