#include "support/unprivileged.h"

#include <unistd.h>

#include <gtest/gtest.h>

namespace rpathfix::test {

bool is_root() { return ::getuid() == 0; }

Unprivileged::Unprivileged(const Scratch& mac, const std::vector<std::string>& roots_own) : mac_(mac) {
  if (!is_root()) return;
  constexpr uid_t user = 4242;
  EXPECT_EQ(::chown(mac.root().c_str(), user, -1), 0);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(mac.root())) {
    EXPECT_EQ(::lchown(entry.path().c_str(), user, -1), 0);
  }
  for (const std::string& path : roots_own) EXPECT_EQ(::lchown(mac.at(path).c_str(), 0, -1), 0);
  EXPECT_EQ(::seteuid(user), 0);
}

Unprivileged::~Unprivileged() {
  EXPECT_EQ(::seteuid(::getuid()), 0);
  namespace stdfs = std::filesystem;
  std::error_code error;
  for (stdfs::recursive_directory_iterator it(mac_.root(), error), end; !error && it != end; it.increment(error)) {
    if (it->symlink_status(error).type() != stdfs::file_type::directory) continue;
    stdfs::permissions(it->path(), stdfs::perms::owner_all, stdfs::perm_options::add, error);
  }
}

}  // namespace rpathfix::test
