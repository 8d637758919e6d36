#include "fs/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include <boost/filesystem/operations.hpp>

#include "base/fail.h"

namespace rpathfix::fs {
namespace {

[[noreturn]] void fail_for_temporary_file(int error) {
  fail(errc::io, "cannot use a temporary file: {}; TMPDIR chooses its folder", std::generic_category().message(error));
}

}  // namespace

TemporaryFile::TemporaryFile() {
  boost::system::error_code error;
  std::string name = (boost::filesystem::temp_directory_path(error) / "rpathfix-XXXXXX").string();
  if (error) fail_for_temporary_file(error.value());
  file_ = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (!file_ || ::unlink(name.c_str()) != 0) fail_for_temporary_file(errno);
}

void TemporaryFile::append(std::string_view bytes) {
  if (const int error = file_.write(bytes)) fail_for_temporary_file(error);
  size_ += bytes.size();
}

void TemporaryFile::fill(std::uint64_t offset, std::span<char> into) const {
  file_.read_at(offset, into, "a temporary file");
}

}  // namespace rpathfix::fs
