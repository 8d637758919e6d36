#include "journal/env_lock.h"

#include <cerrno>
#include <system_error>
#include <thread>

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include "base/fail.h"
#include "base/limits.h"
#include "fs/file_lock.h"

namespace rpathfix::journal {
namespace {

constexpr const char* frozen_file = "conda-meta/frozen";
constexpr const char* pixi_lock_file = "conda-meta/.pixi-environment-fingerprint";
constexpr const char* mamba_lock_file = "conda-meta/conda-meta.lock";
constexpr std::int64_t mamba_lock_byte = 21;
constexpr std::chrono::milliseconds poll_interval(20);

/// CEP 22: the marker is empty, or holds {"message": "..."}. It freezes the environment even if it cannot be read.
std::string frozen_message(const Prefix& prefix) {
  std::string bytes;
  attempt([&] {
    const SourcePtr marker = prefix.open(frozen_file);
    if (marker->size() <= limits::mebibyte) bytes = marker->read(0, marker->size());
  });
  boost::system::error_code ignored;
  const boost::json::value root = boost::json::parse(bytes, ignored);
  const boost::json::value* message = root.find_pointer("/message", ignored);
  return message != nullptr && message->is_string() ? std::string(message->get_string()) : std::string();
}

void refuse_if_frozen(const Prefix& prefix) {
  if (!prefix.has(frozen_file)) return;
  const std::string message = frozen_message(prefix);
  fail(errc::frozen, "the environment {} is frozen{}; whoever looks after it can lift that by removing {}",
       prefix.path(), message.empty() ? "" : " (" + message + ")", prefix.at(frozen_file));
}

}  // namespace

EnvLock::EnvLock(const Site& site, Workspace& workspace, std::vector<std::string> folders)
    : site_(site),
      workspace_(workspace),
      deadline_(std::chrono::steady_clock::now() +
                (site.wait_for_client ? site.patience : std::chrono::milliseconds::zero())) {
  const Prefix& prefix = workspace.prefix();
  refuse_if_frozen(prefix);
  const bool takes_client_locks = site.wait_for_client && prefix.has("conda-meta");
  folders.insert(folders.end(), {workspace.layout().root(), workspace.layout().state_folder(Receipt::State::applied)});
  if (takes_client_locks) folders.emplace_back(mamba_lock_file);
  workspace.require_writable(folders);
  // Locking the folder itself needs no file, so there is none to leave behind.
  own_lock_ = wait_for("another rpathfix", prefix.path(),
                       [&] { return fs::lock_whole(site.sysroot, prefix.path(), fs::Sharing::exclusive); });
  if (!takes_client_locks) return;

  const std::string entry = prefix.at(workspace.layout().client());
  wait_for("another rpathfix, or the client that it started,", entry, [&] { return try_shared_lock(entry); });
  pixi_lock_ = wait_for("pixi", prefix.at(pixi_lock_file), [&] { return try_shared_lock(prefix.at(pixi_lock_file)); });
  try {
    mamba_lock_ = wait_for("mamba", prefix.at(mamba_lock_file), [&] { return try_mamba_lock(); });
    refuse_if_frozen(prefix);  // the install that was waited for may have frozen it
  } catch (const Error&) {
    release();
    throw;
  }
}

EnvLock::~EnvLock() { release(); }

fs::Descriptor EnvLock::wait_for(const char* holder, const std::string& path,
                                 const std::function<Lock()>& try_lock) const {
  for (;; std::this_thread::sleep_for(poll_interval)) {
    Lock lock = try_lock();
    if (lock) return std::move(lock.value);
    if (lock.error != EWOULDBLOCK) {
      fail(errc::io, "cannot lock {}: {}", path,
           lock.error == ELOOP ? "it is a link" : std::generic_category().message(lock.error));
    }
    if (std::chrono::steady_clock::now() >= deadline_) {
      fail(errc::locked, "{} holds the lock on {}; try again when it has finished", holder, workspace_.prefix().path());
    }
  }
}

EnvLock::Lock EnvLock::try_shared_lock(const std::string& path) const {
  Lock lock = fs::lock_whole(site_.sysroot, path, fs::Sharing::shared);
  return lock.error == ENOENT ? Lock{} : std::move(lock);
}

/// mamba's lock file is deleted by whoever made it. This note says that we did, and it outlives a kill.
std::string EnvLock::lock_note() const { return workspace_.layout().root() + "/made-lock"; }

EnvLock::Lock EnvLock::try_mamba_lock() {
  const Prefix& prefix = workspace_.prefix();
  if (!prefix.has(mamba_lock_file)) {
    workspace_.ensure_folder(workspace_.layout().root());
    workspace_.ensure_folder(lock_note());
    try {
      // Whoever may change conda's records may take the lock.
      const std::uint32_t mode = prefix.lstat("conda-meta").value.mode & 0666;
      workspace_.writer().make_file(prefix.at(mamba_lock_file), *memory_source(""), mode, "");
    } catch (const Error&) {
      if (!prefix.has(mamba_lock_file)) throw;  // else mamba was quicker
    }
  }
  Lock lock = fs::lock_byte(site_.sysroot, prefix.at(mamba_lock_file), mamba_lock_byte);
  if (lock.error == ENOENT) lock.error = EWOULDBLOCK;  // mamba has just let go
  return lock;
}

void EnvLock::release() {
  const Prefix& prefix = workspace_.prefix();
  attempt([&] {
    if (!prefix.has(lock_note())) return;
    if (mamba_lock_) workspace_.writer().remove(prefix.at(mamba_lock_file));
    if (mamba_lock_ || !prefix.has(mamba_lock_file)) workspace_.writer().remove(prefix.at(lock_note()));
  });
  workspace_.tidy();
}

}  // namespace rpathfix::journal
