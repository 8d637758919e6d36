#pragma once

#include <string>
#include <vector>

#include "support/scratch.h"

namespace rpathfix::test {

/// While this lives, the process is an ordinary user who owns the disk, so that modes count even when the tests run as
/// root. Afterwards every folder is open again, so that the disk can be removed.
class Unprivileged {
 public:
  /// Only root can leave paths to root, so skip a test that needs `roots_own` unless is_root().
  explicit Unprivileged(const Scratch& mac, const std::vector<std::string>& roots_own = {});
  Unprivileged(const Unprivileged&) = delete;
  Unprivileged& operator=(const Unprivileged&) = delete;
  ~Unprivileged();

 private:
  const Scratch& mac_;
};

bool is_root();

}  // namespace rpathfix::test
