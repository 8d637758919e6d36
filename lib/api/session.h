#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "fs/recording_view.h"
#include "fs/sysroot.h"
#include "rpathfix/options.h"
#include "scan/env_selector.h"
#include "scan/load_graph.h"

namespace rpathfix::api {

/// Options, checked and resolved against the disk. This is the only place that reads the process's variables and
/// working directory. Threads may share it.
class Session {
 public:
  /// Throws `bad-option` or `not-found`.
  explicit Session(const Options& options);

  const Options& options() const { return *options_; }
  /// A report keeps these, which also tells whose it is.
  const std::shared_ptr<const Options>& shared_options() const { return options_; }
  const fs::Sysroot& sysroot() const { return sysroot_; }
  /// All reading goes through this.
  const std::shared_ptr<const fs::RecordingView>& view() const { return view_; }
  const scan::Machine& machine() const { return *machine_; }
  const std::shared_ptr<const scan::Machine>& shared_machine() const { return machine_; }
  const fs::Disk& disk() const { return machine_->disk(); }

  /// A path of the user's, taken from the working directory.
  std::string absolute(const std::string& path) const;

  const scan::EnvSelector& envs() const { return envs_; }
  /// The real prefixes of the environments to work on. Throws `not-found` if the options and variables name none.
  std::vector<std::string> chosen_prefixes() const;
  /// Whether the options choose all environments, or name more than one.
  bool chooses_several() const { return options_->all_envs || named_prefixes_.size() > 1; }
  /// Throws `bad-option` if they name more than one, so that none is dropped in silence.
  void refuse_several(std::string_view job) const;

  /// Of one of envs(). It is kept, since a caller may ask who needs each library in turn.
  std::shared_ptr<const scan::LoadGraph> load_graph(const scan::ActivatedEnv& env) const;

 private:
  std::shared_ptr<const Options> options_;
  fs::Sysroot sysroot_;
  std::shared_ptr<const fs::RecordingView> view_;
  std::shared_ptr<const scan::Machine> machine_;
  std::vector<std::string> named_prefixes_;
  scan::EnvSelector envs_;
  mutable std::mutex graphs_mutex_;
  mutable std::map<const scan::ActivatedEnv*, std::shared_ptr<const scan::LoadGraph>> graphs_;
};

}  // namespace rpathfix::api
