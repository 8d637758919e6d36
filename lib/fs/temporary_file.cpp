#include "fs/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <future>
#include <string>
#include <system_error>

#include "base/fail.h"
#include "base/limits.h"

namespace rpathfix::fs {
namespace {

[[noreturn]] void fail_for_temporary_file(int error) {
  fail(errc::io, "cannot use a temporary file: {}; TMPDIR chooses its folder", std::generic_category().message(error));
}

}  // namespace

TemporaryFile::TemporaryFile(unsigned jobs)
    : jobs_(jobs), being_read_(limits::mebibyte), being_written_(limits::mebibyte) {
  // An empty variable counts as unset, which temp_directory_path() does not allow.
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  std::string name = std::string(folder == nullptr || *folder == '\0' ? "/tmp" : folder) + "/rpathfix-XXXXXX";
  file_ = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (!file_ || ::unlink(name.c_str()) != 0) fail_for_temporary_file(errno);
}

void TemporaryFile::append(std::string_view bytes) {
  if (const int error = file_.write(bytes)) fail_for_temporary_file(error);
  size_ += bytes.size();
}

void TemporaryFile::append_all(const ReadNext& read) {
  std::future<void> writing;
  while (const std::size_t size = read(being_read_)) {
    if (writing.valid()) writing.get();
    being_read_.swap(being_written_);
    // A short block is the last of its file, so no reading is left to overlap with.
    const bool is_alongside = jobs_ != 1 && size == being_written_.size();
    writing = std::async(is_alongside ? std::launch::async | std::launch::deferred : std::launch::deferred,
                         [this, size] { append({being_written_.data(), size}); });
  }
  if (writing.valid()) writing.get();
}

void TemporaryFile::fill(std::uint64_t offset, std::span<char> into) const {
  file_.read_at(offset, into, "a temporary file");
}

}  // namespace rpathfix::fs
