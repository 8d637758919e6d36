#pragma once

#include <functional>
#include <string>
#include <utility>

#include "fs/writer.h"
#include "support/scratch.h"

namespace rpathfix::test {

/// One call of a Writer.
struct WriteStep {
  std::string verb;  ///< file, link, folder, time, rename, remove or sync.
  std::string path;  ///< Of a rename, the new name.
  std::string from;
};

/// Shows each step to `before`, which may throw, kill the process or meddle with the disk. A file is two steps: it is
/// made, then filled. Nothing is really synced, since no test cuts the power.
class WatchedWriter final : public fs::Writer {
 public:
  WatchedWriter(const Scratch& mac, std::function<void(const WriteStep&)> before)
      : Writer(fs::Sysroot(mac.root())), before_(std::move(before)) {}

  void make_file(const std::string& path, const Source& content, std::uint32_t mode,
                 const std::string& model) override {
    before_({"file", path});
    Writer::make_file(path, TrippedSource(content, [&] { before_({"file", path}); }), mode, model);
  }
  void make_link(const std::string& path, const std::string& target, const std::string& model) override {
    before_({"link", path});
    Writer::make_link(path, target, model);
  }
  void make_folder(const std::string& path) override {
    before_({"folder", path});
    Writer::make_folder(path);
  }
  void set_mtime(const std::string& path, std::int64_t mtime) override {
    before_({"time", path});
    Writer::set_mtime(path, mtime);
  }
  void rename(const std::string& from, const std::string& to) override {
    before_({"rename", to, from});
    Writer::rename(from, to);
  }
  bool exchange(const std::string& from, const std::string& to) override {
    before_({"rename", to, from});
    return Writer::exchange(from, to);
  }
  bool rename_if_free(const std::string& from, const std::string& to) override {
    before_({"rename", to, from});
    return Writer::rename_if_free(from, to);
  }
  void remove(const std::string& path) override {
    before_({"remove", path});
    Writer::remove(path);
  }
  void sync(const std::string& path) override { before_({"sync", path}); }

 private:
  /// Calls back when it is first read, which is after its file has been made.
  class TrippedSource final : public Source {
   public:
    TrippedSource(const Source& content, std::function<void()> trip) : content_(content), trip_(std::move(trip)) {}
    std::uint64_t size() const override { return content_.size(); }

   private:
    void fill(std::uint64_t offset, std::span<char> into) const override {
      if (offset == 0) trip_();
      content_.read_into(offset, into);
    }

    const Source& content_;
    std::function<void()> trip_;
  };

  std::function<void(const WriteStep&)> before_;
};

}  // namespace rpathfix::test
