#include "scan/simulator.h"
#include "scan/hosts/r.h"

#include <utility>

namespace rpathfix::scan {
namespace {

/// The process before it opens anything.
dyld::Process launch_for(const Machine& machine, dyld::Settings settings, const Root& root) {
  if (!root.arch.empty()) settings.arch = root.arch;
  const std::string& program = root.kind == Root::Kind::program ? root.path : root.host;
  r::add_variables(program, settings.variables);
  return program.empty() ? dyld::Process::without_program(machine.disk(), machine.store(), settings)
                         : dyld::Process::launch(machine.disk(), machine.store(), settings, program);
}

dyld::Process open_in(dyld::Process process, const Root& root) {
  for (const std::string& file : root.opened_first) process = process.dlopen(file);
  return process.dlopen(root.path);
}

}  // namespace

std::vector<dyld::Process> steps_of(const Machine& machine, const dyld::Settings& settings,
                                    const std::vector<Root>& roots) {
  std::vector<dyld::Process> steps = {launch_for(machine, settings, roots.front())};
  for (const Root& root : roots) {
    if (root.kind != Root::Kind::program && (settings.keep_going || steps.back().trace().loads))
      steps.push_back(open_in(steps.front(), root));
  }
  return steps;
}

Simulator::Simulator(const Machine& machine, dyld::Settings settings)
    : machine_(machine), settings_(std::move(settings)) {
  settings_.keep_going = true;
}

dyld::Process Simulator::run(const Root& root) const {
  return root.kind == Root::Kind::program ? launch_for(machine_, settings_, root) : open_in(host_of(root), root);
}

bool Simulator::host_is_dead(const Root& root) const {
  return !root.host.empty() && host_of(root).trace().images.empty();
}

const dyld::Process& Simulator::host_of(const Root& root) const {
  return hosts_.get(root.arch + root.host, [&] { return launch_for(machine_, settings_, root); });
}

}  // namespace rpathfix::scan
