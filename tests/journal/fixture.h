#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "fs/watched_writer.h"
#include "journal/transaction.h"
#include "support/scratch.h"

namespace rpathfix::journal {

using Snapshot = std::map<std::string, std::string>;

using Step = test::WriteStep;
using test::WatchedWriter;

inline Receipt apply(const Site& site, const std::vector<Change>& changes) {
  const std::vector<Receipt> receipts = apply_all({{site, changes}});
  return receipts.empty() ? Receipt() : receipts.front();
}

/// An edited journal, with a checksum that fits it again.
std::string with_new_checksum(const std::string& json);

[[noreturn]] void disk_fails();

/// "CODE: message" for the Error that `job` throws, or "ok".
std::string outcome(const std::function<void()>& job);
inline auto fails(const std::string& code, const std::string& words = "") {
  return testing::AllOf(testing::StartsWith(code + ": "), testing::HasSubstr(words));
}

/// The outcome of `job` in another process, or "killed".
std::string outcome_in_child(const std::function<void()>& job);

/// A conda environment at /env, with one library that is a hard link into its package cache.
class JournalTest : public testing::Test {
 protected:
  JournalTest();
  void reset();

  fs::Disk disk() const;
  Site site(fs::Writer* writer = nullptr);

  Change file(const std::string& path, const std::string& bytes, std::uint32_t mode = 0644) const;
  Change link(const std::string& path, const std::string& target) const;
  /// One change of each kind, in old folders and new.
  std::vector<Change> repair() const;

  std::string try_apply(const std::vector<Change>& changes, fs::Writer* writer = nullptr);
  std::string try_undo(const std::string& id = "", fs::Writer* writer = nullptr);
  /// Applies `changes` in a process that is killed just before it would replace `path`.
  void interrupt(const std::vector<Change>& changes, const std::string& path);

  test::Scratch mac;
  std::string prefix = "/env";
  const std::string journal = "/env/conda-meta/rpathfix";

 private:
  WatchedWriter quick_writer_{mac, [](const Step&) {}};
};

}  // namespace rpathfix::journal
