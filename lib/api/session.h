#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/memo.h"
#include "diagnose/scene.h"
#include "fs/recording_view.h"
#include "fs/sysroot.h"
#include "rpathfix/options.h"

namespace rpathfix::api {

/// Options, checked and resolved against the disk. This is the only place that reads the process's variables and
/// working directory. Threads may share it.
class Session {
 public:
  /// Throws `bad-option` or `not-found`.
  explicit Session(const Options& options);

  const Options& options() const { return options_; }
  const fs::Sysroot& sysroot() const { return sysroot_; }
  /// All reading goes through this.
  const std::shared_ptr<const fs::RecordingView>& view() const { return view_; }
  const diagnose::Machine& machine() const { return *machine_; }
  const std::shared_ptr<const diagnose::Machine>& shared_machine() const { return machine_; }
  const fs::Disk& disk() const { return machine_->disk(); }

  /// A path of the user's, taken from the working directory.
  std::string absolute(const std::string& path) const;

  /// The real prefix that `prefix` or `name` chose, or "".
  const std::string& named_prefix() const { return named_prefix_; }
  /// The real prefix of the active environment, or "".
  std::string active_prefix() const;
  /// The named one, else the active one.
  std::string default_prefix() const;
  /// The real prefixes of the environments to work on. Throws `not-found` if the options and variables name none.
  std::vector<std::string> chosen_prefixes() const;

  diagnose::ScenePtr scene(const std::string& real_prefix) const;
  /// The scene in which to judge a file or folder: the named environment, else the one that holds it, else the
  /// active one, else a loose scene around it.
  diagnose::ScenePtr scene_for(const std::string& absolute_path) const;

 private:
  Options options_;
  fs::Sysroot sysroot_;
  std::shared_ptr<const fs::RecordingView> view_;
  std::shared_ptr<const diagnose::Machine> machine_;
  std::string named_prefix_;
  Memo<std::string, diagnose::ScenePtr> scenes_;
  Memo<std::string, diagnose::ScenePtr> loose_scenes_;
};

}  // namespace rpathfix::api
