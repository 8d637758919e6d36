#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "cure/cure.h"
#include "env/settings/channel_settings.h"
#include "explain/text_only.h"

namespace rpathfix::explain {

/// Builds the finding for one error from its text alone.
class TextWriter {
 public:
  /// Both must outlive this.
  TextWriter(const paste::LoaderError& error, const scan::Machine& machine);

  const paste::LoaderError& error() const { return error_; }
  /// The load path that fails, and its last name.
  const std::string& library() const { return found_.finding.evidence.library; }
  std::string leaf() const;
  /// The file that asks for it, or failing that the one that was opened.
  const std::string& asker() const { return asker_; }
  const std::string& prefix() const { return found_.prefix; }
  bool is_in_conda() const;
  /// Whether the prefix looks to be the root of an installation, where conda itself lives.
  bool is_in_root() const;
  std::string short_name(std::string_view path) const;

  /// The rule follows from this.
  diagnose::Evidence& evidence() { return found_.finding.evidence; }
  void set_file_at_fault(const std::string& path) { found_.finding.paths = {path}; }
  void forget_prefix() { found_.prefix.clear(); }

  /// Makes the message "scipy can't load because REASON".
  void blame(std::string_view reason);
  void headline(std::string message) { found_.description.message = std::move(message); }
  template <typename... Args>
  void say(fmt::format_string<Args...> sentence, Args&&... args) {
    found_.description.sentences.push_back(fmt::format(sentence, std::forward<Args>(args)...));
  }

  void advise(std::optional<cure::Cure> cure);
  void advise(std::string by_hand) { advise(cure::Cure{std::move(by_hand)}); }
  /// How a spec names conda-forge, or the mirror that stands for it.
  std::string conda_forge() const;
  /// `conda install` from conda-forge with these arguments, if the prefix looks like conda's. False if it does not.
  bool advise_conda(const std::string& purpose, const cure::Words& arguments);

  TextOnlyFinding finished() &&;

 private:
  /// Nothing if the environment is not on this disk, since the text may be from another machine.
  std::optional<env::ChannelSettings> channel_settings() const;

  const paste::LoaderError& error_;
  const scan::Machine& machine_;
  std::string asker_;
  TextOnlyFinding found_;
};

/// For an error in which dyld found no file.
void describe_absence(TextWriter& writer);

}  // namespace rpathfix::explain
