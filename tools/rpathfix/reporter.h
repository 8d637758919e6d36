#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands.h"
#include "rpathfix/rpathfix.h"

namespace rpathfix::cli {

Status status_for(bool broken);

std::vector<Repair> interrupted_among(std::vector<Repair> repairs);

/// Prints a command's result as the arguments ask, and gives its exit status.
class Reporter {
 public:
  Reporter(const Arguments& arguments, Console& console);

  const TextOptions& style() const { return style_; }

  template <typename Result>
  std::string rendered(const Result& result) const {
    return arguments_.json() ? to_json(result) : to_text(result, style_);
  }

  Status conclude(const Report& report);
  /// A failure must not become exit status 2, which says that nothing was changed.
  void print_after_change(std::string_view text);

  Status status_of(const std::vector<Finding>& findings) const;
  Status unless_half_applied(const std::vector<Repair>& interrupted, Status status);

  std::vector<Repair> interrupted_in(const std::string& prefix) const;
  std::string undo_command(const Repair& repair) const;

 private:
  void refuse_if_overtaken(const Report& report) const;

  const Arguments& arguments_;
  Console& console_;
  TextOptions style_;
};

}  // namespace rpathfix::cli
