#pragma once

#include <string>
#include <vector>

#include "base/memo.h"
#include "dyld/process.h"
#include "scan/machine.h"
#include "scan/roots/root.h"

namespace rpathfix::scan {

/// The process at each step, for one program or for files with one host: the launch, and then each dlopen as far as the
/// process gets. Each file is opened as if it came first, since the order of imports is not known.
std::vector<dyld::Process> steps_of(const Machine& machine, const dyld::Settings& settings,
                                    const std::vector<Root>& roots);

/// Runs roots, going on past every failure. A host is launched once, and each module starts from that state.
/// The machine must outlive it. Threads may share it.
class Simulator {
 public:
  Simulator(const Machine& machine, dyld::Settings settings);

  dyld::Process run(const Root& root) const;
  /// Whether the root's host cannot start at all, which leaves nothing to learn about the root.
  bool host_is_dead(const Root& root) const;

 private:
  const dyld::Process& host_of(const Root& root) const;

  const Machine& machine_;
  dyld::Settings settings_;
  Memo<std::string, dyld::Process> hosts_;
};

}  // namespace rpathfix::scan
