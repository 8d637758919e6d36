#include "dyld/image_store.h"

#include <utility>

#include "base/digest.h"
#include "base/fail.h"

namespace rpathfix::dyld {
namespace {

struct SliceFacts {
  Lazy<std::vector<macho::Import>> imports;
  Lazy<macho::Exports> exports;
  Lazy<macho::Signature> signature;
  Lazy<macho::Verdict> verdict;
  Memo<ImageFile::Targets, ImageFile::ImportList, ImageFile::TargetsHash> chosen_imports;
};

}  // namespace

struct ImageFile::State {
  struct Headers {
    macho::Image image;
    int error = 0;
    std::vector<SliceFacts> facts;
  };

  std::shared_ptr<const fs::FileView> view;
  std::string real_path;
  fs::Stat stat;
  Lazy<Headers> lazy_headers;
  Lazy<std::string> sha256;

  const Headers& headers() const {
    return lazy_headers.get([&] {
      const fs::OrErrno<SourcePtr> file = view->open(real_path);
      if (fs::is_denial(file.error)) return Headers{.error = file.error};
      if (!file) fail_as_changed(real_path);
      macho::Image image = macho::read_image(*file.value);
      const std::size_t slices = image.slices.size();
      return Headers{.image = std::move(image), .facts = std::vector<SliceFacts>(slices)};
    });
  }

  const SliceFacts& facts(const macho::Slice& slice) const {
    return headers().facts.at(static_cast<std::size_t>(&slice - headers().image.slices.data()));
  }

  /// No descriptor is kept between reads, since there may be thousands of files.
  SourcePtr reopen() const {
    const fs::OrErrno<SourcePtr> file = view->open(real_path);
    if (!file || view->lstat(real_path).value != stat) fail_as_changed(real_path);
    return file.value;
  }
};

ImageFile::ImageFile(std::shared_ptr<const fs::FileView> view, std::string real_path, fs::Stat stat)
    : state_(std::make_unique<State>()) {
  state_->view = std::move(view);
  state_->real_path = std::move(real_path);
  state_->stat = stat;
}

ImageFile::~ImageFile() = default;

const fs::Stat& ImageFile::stat() const { return state_->stat; }

int ImageFile::error() const { return state_->headers().error; }

const macho::Image& ImageFile::image() const { return state_->headers().image; }

const std::string& ImageFile::sha256() const {
  return state_->sha256.get([&] {
    const fs::OrErrno<SourcePtr> file = state_->view->open(state_->real_path);
    return file ? sha256_hex(*file.value) : "";
  });
}

const std::vector<macho::Import>& ImageFile::imports(const macho::Slice& slice) const {
  return state_->facts(slice).imports.get([&] { return macho::read_imports(*state_->reopen(), slice.layout); });
}

const macho::Exports& ImageFile::exports(const macho::Slice& slice) const {
  return state_->facts(slice).exports.get([&] { return macho::Exports(*state_->reopen(), slice.layout); });
}

const macho::Signature& ImageFile::signature(const macho::Slice& slice) const {
  return state_->facts(slice).signature.get([&] { return macho::read_signature(*state_->reopen(), slice.layout); });
}

const macho::Verdict& ImageFile::verdict(const macho::Slice& slice, unsigned jobs) const {
  return state_->facts(slice).verdict.get(
      [&] { return macho::verify_signature(*state_->reopen(), slice.layout, jobs); });
}

std::size_t ImageFile::TargetsHash::operator()(const Targets& targets) const {
  std::size_t hash = 0;
  for (const macho::Slice* target : targets) hash = (hash * 31) + std::hash<const macho::Slice*>{}(target);
  return hash;
}

const ImageFile::ImportList& ImageFile::imports_against(const macho::Slice& slice, const Targets& targets,
                                                        const std::function<ImportList()>& choose) const {
  return state_->facts(slice).chosen_imports.get(targets, choose);
}

const ImageFile& ImageStore::get(const fs::Disk& disk, const std::string& real_path) const {
  const fs::OrErrno<fs::Stat>& found = disk.stat(real_path);
  fs::Stat stat = found.value;
  // A file that has vanished has no id, and must not be taken for another that has.
  if (!found) stat.id = {.device = fs::FileId::overlay_device - 1, .inode = std::hash<std::string>{}(real_path)};
  const ImageStore& keeper = is_for_overlays() && stat.id.device != fs::FileId::overlay_device ? *of_disk_ : *this;
  return *keeper.files_.get(stat.id, [&] { return std::make_unique<ImageFile>(disk.view(), real_path, stat); });
}

const ImageFile::ImportList& ImageStore::imports_against(const macho::Slice& slice, ImageFile::Targets targets,
                                                         const std::function<ImageFile::ImportList()>& choose) const {
  targets.push_back(&slice);
  return chosen_imports_.get(targets, choose);
}

}  // namespace rpathfix::dyld
