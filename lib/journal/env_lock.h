#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "fs/descriptor.h"
#include "journal/site.h"
#include "journal/workspace.h"

namespace rpathfix::journal {

/// The right to change an environment: it is not frozen, and while this lives no other rpathfix, mamba or pixi is
/// at work in it. conda and pip take no lock, which is why each file is checked again as it is replaced.
class EnvLock {
 public:
  /// Throws `frozen`, `locked` or `io`. `folders` must be writable, as must the journal's own. `site` and `workspace`
  /// must outlive this.
  EnvLock(const Site& site, Workspace& workspace, std::vector<std::string> folders = {});
  EnvLock(const EnvLock&) = delete;
  EnvLock& operator=(const EnvLock&) = delete;
  /// Also tidies the workspace.
  ~EnvLock();

 private:
  using Lock = fs::OrErrno<fs::Descriptor>;

  fs::Descriptor wait_for(const char* holder, const std::string& path, const std::function<Lock()>& try_lock) const;
  /// Nobody holds a lock on what is not there.
  Lock try_shared_lock(const std::string& path) const;
  Lock try_mamba_lock();
  std::string lock_note() const;
  void release();

  const Site& site_;
  Workspace& workspace_;
  std::chrono::steady_clock::time_point deadline_;
  fs::Descriptor own_lock_;
  fs::Descriptor pixi_lock_;
  fs::Descriptor mamba_lock_;
};

}  // namespace rpathfix::journal
