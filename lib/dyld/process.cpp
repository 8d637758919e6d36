#include "dyld/process.h"

#include <cerrno>
#include <utility>

#include "dyld/binder.h"
#include "dyld/checks/judge.h"
#include "dyld/config.h"
#include "dyld/message.h"
#include "dyld/walk.h"

namespace rpathfix::dyld {
namespace {

ImageIndex caller_of_dlopen(const ImageList& images, const Interpreter* interpreter) {
  if (interpreter == nullptr) return 0;
  for (const Edge& edge : images[0].edges) {
    if (!edge.target || images[*edge.target].file == nullptr) continue;
    if (interpreter->is_library(images[*edge.target].path)) return *edge.target;
  }
  return 0;
}

/// In the words of the shell, since dyld never runs.
Judgement unreachable_program(const fs::Resolved& real) {
  if (real) return {.objection = Rejection{Outcome::not_a_file, "not a file"}};
  if (real.error == EACCES) return {.objection = Rejection{Outcome::unreadable, "Permission denied"}};
  return {.objection = Rejection{Outcome::absent, "No such file or directory"}};
}

}  // namespace

struct Process::State {
  std::shared_ptr<const Config> config;
  Trace trace;
  Namespace names;
  std::optional<ImageIndex> caller;
  bool dyld_refused_program = false;

  void bind(const Walk& walk, bool lazily) {
    names.extend(trace, config->settings.interpreter);
    if (config->settings.check_symbols) bind_symbols(*config, walk, names, lazily, trace);
  }
};

Process::Process(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Process Process::launch(const fs::Disk& disk, const ImageStore& store, const Settings& settings,
                        const std::string& program) {
  const fs::Resolved& real = disk.resolve(program);
  const ImageFile* file = real.is_file() ? &store.get(disk, real.path) : nullptr;
  const Judgement judgement =
      file != nullptr ? judge_program(disk, settings, *file, real.path) : unreachable_program(real);
  std::optional<LoadedImage> image;
  if (judgement.slice != nullptr && (!judgement.objection || settings.keep_going)) {
    image = LoadedImage{real.path, file, judgement.slice, program};
  }

  auto state = std::make_shared<State>();
  state->config = std::make_shared<Config>(disk, store, settings, image);
  Trace& trace = state->trace;
  trace.arch = state->config->arch;
  if (const Objection& objection = judgement.objection) {
    trace.loads = false;
    trace.failures.push_back({.kind = Failure::Kind::program,
                              .attempt = {.path = program,
                                          .outcome = objection->outcome,
                                          .reason = objection->reason,
                                          .file = file != nullptr ? real.path : ""}});
    state->dyld_refused_program = judgement.by_dyld;
  }
  if (image) {
    Walk walk(*state->config, trace);
    walk.launch();
    const bool binds_at_launch = state->config->profile.has_old_loader() && state->config->permissions.path_variables &&
                                 settings.variables.contains("DYLD_BIND_AT_LAUNCH");
    state->bind(walk, !binds_at_launch);
    state->caller = caller_of_dlopen(trace.images, settings.interpreter);
  }
  return Process(std::move(state));
}

Process Process::without_program(const fs::Disk& disk, const ImageStore& store, const Settings& settings) {
  auto state = std::make_shared<State>();
  state->config = std::make_shared<Config>(disk, store, settings, std::nullopt);
  state->trace.arch = state->config->arch;
  return Process(std::move(state));
}

Process Process::dlopen(const std::string& name) const {
  auto state =
      std::make_shared<State>(State{.config = state_->config, .names = state_->names, .caller = state_->caller});
  Trace& trace = state->trace;
  trace.images = ImageList(std::shared_ptr<const ImageList>(state_, &state_->trace.images));
  trace.first_new_image = trace.images.size();
  trace.arch = state_->trace.arch;
  Walk walk(*state->config, trace);
  walk.dlopen(name, state->caller);
  state->bind(walk, false);
  return Process(std::move(state));
}

const Trace& Process::trace() const { return state_->trace; }

std::string Process::message() const {
  if (state_->dyld_refused_program) return message_for_invalid_program(state_->trace.failures.front().attempt);
  return message_for(state_->trace, state_->config->profile);
}

}  // namespace rpathfix::dyld
