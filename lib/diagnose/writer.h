#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "diagnose/description.h"

namespace rpathfix::diagnose {

/// What a rule puts its finding into words with, whether it has a disk or only a text.
class Writer {
 public:
  void headline(std::string message) { description_.message = std::move(message); }
  template <typename... Args>
  void say(fmt::format_string<Args...> sentence, Args&&... args) {
    description_.sentences.push_back(fmt::format(sentence, std::forward<Args>(args)...));
  }
  /// What a person can do by hand, as a clause. A command comes only from a source of cures.
  void advise(std::string by_hand) { description_.advice.push_back(std::move(by_hand)); }

  Description& description() { return description_; }

 private:
  Description description_;
};

// What is said of several causes.
inline constexpr std::string_view for_older_macos =
    "install an older build, build it on the Mac that runs it, or upgrade macOS";
inline constexpr std::string_view in_package_cache =
    "That file lies in conda's package cache, where no library is beside it.";
inline constexpr std::string_view second_python_would_crash =
    "But do not make it findable: the interpreter has its own python, and a second one would crash it.";

}  // namespace rpathfix::diagnose
