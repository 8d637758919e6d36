#pragma once

#include "installers/action.h"
#include "installers/site.h"
#include "rpathfix/options.h"

namespace rpathfix::installers {

using Steps = std::vector<Words>;

/// How to carry out some actions.
struct Spelling {
  Steps steps;          ///< Commands to run in order. None needs a shell. There are none unless every action has some.
  std::string purpose;  ///< What the steps do, where only their installer can say.
  Words by_hand;        ///< What a person can do where no command serves, each as a clause.
  Words remarks;        ///< Sentences on why the steps are as they are.
  /// The last step has conda, mamba or micromamba change the environment, and those before it only prepare for that.
  bool is_transaction = false;

  void run(Words step, std::string its_purpose = {}) {
    steps.push_back(std::move(step));
    purpose = std::move(its_purpose);
    is_transaction = false;
  }
};

Spelling spell(const Site& site, const Actions& actions);

/// Whether the client gives up when the environment's python is gone or cannot be executed.
bool needs_python(const Site& site);

/// The options with which a command of ours sees the same Mac.
Words flags_for(const Options& options);

// The rest is for the installers' own files.

inline Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// For a program that can write its list only to standard output.
Words into_file(const Words& command, const std::string& file);

/// A name from a path must not be taken for an option, a tap or a piece of R.
bool is_plain_name(std::string_view name);

/// Null unless the action is to rebuild a file that this installer put there.
const RebuildFile* rebuilding_by(env::OtherInstaller::Kind installer, const Action& action);

/// Runs `command` with the name of the file's package, if its path gives one.
void rebuild_with(Words command, std::string_view verb, const RebuildFile& file, Spelling& spelling);

}  // namespace rpathfix::installers
