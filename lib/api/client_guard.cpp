#include "rpathfix/client_guard.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "api/finding.h"
#include "api/preview.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/secrets.h"
#include "cure/exact_steps.h"
#include "env/places/set_aside.h"
#include "journal/client_entry.h"
#include "package/client_output.h"

namespace rpathfix {
namespace {

Options for_prefix(Options options, const std::string& prefix) {
  options.prefix = prefix;
  options.name.clear();
  options.prefixes = options.names = {};
  options.all_envs = false;
  options.progress = nullptr;  // Telling what happened must not be cancelled.
  return options;
}

bool has_same_end(const env::BuildChange& planned, const env::BuildChange& made) {
  if (!planned.after || !made.after) return !planned.after && !made.after && planned.name() == made.name();
  return planned.after->dist() == made.after->dist();
}

}  // namespace

struct ClientGuard::State {
  State(Options chosen, cure::Cure way)
      : options(std::move(chosen)),
        cure(std::move(way)),
        before(options),
        packages(env::installed_builds(env_in(before)->environment())) {
    // The history is read now, while it still tells what the user had asked for.
    env_in(before)->environment().history();
  }

  Options options;
  cure::Cure cure;
  installers::Prepare preparation =
      cure.find<installers::Prepare>() == nullptr ? installers::Prepare() : *cure.find<installers::Prepare>();
  api::Session before;
  std::vector<env::InstalledBuild> packages;
  std::vector<env::BuildChange> planned;
  std::optional<journal::ClientEntry> entry;

  static scan::ActivatedEnvPtr env_in(const api::Session& session) {
    return session.envs().at(session.envs().named_prefix());
  }

  std::vector<env::BuildChange> changes_in(const scan::ActivatedEnv& now) const {
    return env::changes_between(packages, env::installed_builds(now.environment()));
  }

  void open_entry(const installers::Prepare& moves) {
    if (entry) return;
    entry
        .emplace(journal::Site{.sysroot = before.sysroot(), .prefix = before.envs().named_prefix()},
                 journal::ClientRecord{.folders = moves.damaged_folders,
                                       .stands_in_for_python = moves.stands_in_for_python,
                                       .packages = packages})
        .prepare();
  }

  void close_entry() {
    try {
      if (entry) entry->end();
    } catch (const Error&) {
      entry.reset();
      throw;
    }
    entry.reset();
  }
};

ClientGuard::ClientGuard(const Finding& finding, const Cure& cure, const Options& options) {
  if (!cure.is_transaction()) fail(errc::bad_option, "that cure is no transaction of conda, mamba or micromamba");
  state_ = std::make_unique<State>(for_prefix(options, finding.prefix()), api::way_of(cure));
}

ClientGuard::~ClientGuard() {
  try {
    state_->close_entry();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the entry stays, for undo()
  }
}

std::vector<std::string> ClientGuard::preparations() const {
  std::vector<std::string> clauses;
  for (const std::string& folder : state_->preparation.damaged_folders) {
    clauses.push_back(fmt::format("set aside {}, which is damaged too", folder));
  }
  if (state_->preparation.stands_in_for_python) {
    clauses.push_back(fmt::format("point {}/bin/python at {}, since the client needs a python that starts",
                                  state_->options.prefix, env::python_stand_in));
  }
  return clauses;
}

void ClientGuard::prepare() {
  if (!state_->preparation.empty()) state_->open_entry(state_->preparation);
}

std::vector<std::vector<std::string>> ClientGuard::begin(const Preview& preview) {
  state_->open_entry({});
  const api::Session session(state_->options);
  const scan::ActivatedEnvPtr now = State::env_in(session);
  if (preview.prefix() != now->prefix())
    fail(errc::bad_option, "the preview is of {}, and not of {}", preview.prefix(), now->prefix());
  if (const std::vector<env::BuildChange> others = state_->changes_in(*now); !others.empty()) {
    fail(errc::changed, "another program has {} in {} since the plan was made; try again when it has finished",
         env::in_words(others.front()), now->prefix());
  }
  state_->planned = api::changes_of(preview);
  return cure::steps_to_make(*now, state_->planned, state_->cure);
}

int ClientGuard::lock() const { return state_->entry ? state_->entry->lock() : -1; }

ClientOutcome ClientGuard::end() {
  state_->close_entry();
  const api::Session session(state_->options);
  const scan::ActivatedEnvPtr now = State::env_in(session);
  const std::vector<env::BuildChange> made = state_->changes_in(*now);
  const env::Environment& before = State::env_in(state_->before)->environment();
  return {.changes = api::package_changes_of(report::with_requests(before, made)),
          .way_back = cure::way_back_from(*now, now->environment(), made),
          .is_as_planned = !made.empty() && std::ranges::equal(state_->planned, made, has_same_end)};
}

std::string client_complaint(std::string_view output) {
  return hide_secrets(package::ClientOutput(output).complaint());
}

}  // namespace rpathfix
