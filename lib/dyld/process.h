#pragma once

#include <memory>
#include <set>
#include <string>

#include "base/variables.h"
#include "base/version.h"
#include "dyld/image_store.h"
#include "dyld/interpreter.h"
#include "dyld/reported.h"
#include "dyld/trace.h"
#include "fs/disk.h"

namespace rpathfix::dyld {

struct Settings {
  Version macos;
  std::string arch;  ///< Empty: the program's own, and arm64 if it has several.
  /// The one architecture that the Mac can run, if it is an Intel one or lacks Rosetta. A universal program takes it.
  std::string only_arch;
  Variables variables;
  std::string cwd = "/";
  bool check_symbols = true;
  bool check_signatures = true;
  unsigned hashing_jobs = 1;  ///< Threads for the pages of one large file.
  /// Go on where dyld would stop, to find every fault. A symbol is still never reported when the library that
  /// might define it is itself missing.
  bool keep_going = false;
  /// Ask this Mac's dyld what its shared cache holds. Only right when the target is the running system.
  bool ask_this_mac = false;
  bool is_haswell = false;  ///< As in ThisMac. It counts only with `ask_this_mac`.
  /// Real paths of files that a client signs as it installs them. Their signatures are sound, whatever they are now.
  std::set<std::string> signed_by_client;
  Reported reported;
  const Interpreter* interpreter = nullptr;
};

/// A simulated process. It refers to the disk and the store, which must outlive it. Threads may share it.
class Process {
 public:
  /// Launches the program at an absolute path. A failure to load is in the trace; `limit` is thrown, and
  /// whatever ImageFile throws for a failed read.
  static Process launch(const fs::Disk& disk, const ImageStore& store, const Settings& settings,
                        const std::string& program);
  /// A process with no program, for opening a library whose host is not known. `settings.arch` must be set.
  static Process without_program(const fs::Disk& disk, const ImageStore& store, const Settings& settings);

  /// Opens `name` with RTLD_NOW, even if this process failed, and leaves this one as it is. The caller is the host's
  /// interpreter library if it has one, and otherwise the program. The cost does not grow with the host's size.
  Process dlopen(const std::string& name) const;

  const Trace& trace() const;
  /// What this macOS would print for the launch or the dlopen; "" if it prints nothing. Exact only without
  /// `keep_going`. It has "PID" for the process's number, and no final newline.
  std::string message() const;

 private:
  struct State;
  explicit Process(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

}  // namespace rpathfix::dyld
