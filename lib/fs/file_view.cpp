#include "fs/file_view.h"

#include <algorithm>

namespace rpathfix::fs {

std::vector<OrErrno<std::string>> FileView::first_bytes(std::span<const std::string> paths) const {
  std::vector<OrErrno<std::string>> starts;
  for (const std::string& path : paths) {
    const OrErrno<SourcePtr> file = open(path);
    starts.push_back(
        {file ? file.value->read(0, std::min<std::uint64_t>(first_bytes_size, file.value->size())) : "", file.error});
  }
  return starts;
}

}  // namespace rpathfix::fs
