#pragma once

#include <optional>
#include <string>

#include "base/memo.h"
#include "scan/faults/fault.h"
#include "scan/simulator.h"

namespace rpathfix::scan {

/// A library that is in the process before a root asks for it. dyld takes a loaded install name without a search, so
/// such a root needs no rpath: torchvision's modules have none to torch's libraries.
struct Preload {
  std::string opener;  ///< The file whose opening brings it in.
  /// The root's package declares the one that loads it, or has code that opens it. Otherwise it turns on the order of
  /// the user's imports.
  bool is_certain = false;
};

/// The environment and the simulator must outlive it. Threads may share it.
class Preloading {
 public:
  Preloading(const ActivatedEnv& env, const Simulator& simulator) : env_(env), simulator_(simulator) {}

  /// The real path of a library whose install name is the fault's load path, or "".
  std::string answering(const Fault& fault) const;
  std::optional<Preload> preload_of(const std::string& library, const Root& root) const;

  /// Runs a root after what is certain to be opened before it, which it adds to the root.
  dyld::Process run(Root& root) const;

 private:
  /// The base of a venv that imports its packages too, or null.
  const ActivatedEnv* shared_base() const;
  std::string module_that_loads(const std::string& library) const;
  bool opens_by_hand(const std::string& package_folder, const std::string& library) const;

  const ActivatedEnv& env_;
  const Simulator& simulator_;
  Memo<std::string, std::string> modules_;
  Memo<std::string, std::string> opening_code_;
  Lazy<ActivatedEnvPtr> base_;
};

}  // namespace rpathfix::scan
