#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "diagnose/text/path_shapes.h"
#include "diagnose/text/text_finding.h"
#include "diagnose/writer.h"
#include "package/library_table.h"

namespace rpathfix::diagnose {

/// What a rule reads one pasted error with, and writes its evidence and its words to.
class TextWriter : public Writer {
 public:
  /// The error must outlive this.
  explicit TextWriter(const paste::LoaderError& error);

  const paste::LoaderError& error() const { return error_; }
  /// dyld came to no file.
  bool is_absent() const { return found_.finding.evidence.outcome == dyld::Outcome::absent; }
  /// The load path that fails, and its last name.
  const std::string& library() const { return found_.finding.evidence.library; }
  std::string leaf() const;
  std::optional<package::Provider> provider() const;
  /// The file that asks for it, or failing that the one that was opened.
  const std::string& asker() const { return asker_; }
  std::string file_at_fault() const { return found_.finding.path(); }
  const std::string& prefix() const { return found_.prefix; }
  bool is_in_conda() const { return looks_like_conda(prefix()); }
  std::string short_name(std::string_view path) const;

  Evidence& evidence() { return found_.finding.evidence; }
  PackageEvidence& packages() { return found_.finding.packages; }
  void set_file_at_fault(const std::string& path) { found_.finding.paths = {path}; }
  void forget_prefix() { found_.prefix.clear(); }

  /// Makes the message "scipy can't load because REASON".
  void blame(std::string_view reason);
  /// The same, and says who asks for what. With no reason, it is only that the library was not found.
  void not_found(std::string_view reason = {});
  /// The same for a symbol that the text expects in a file.
  void lacks_symbol();
  void leave_to_that_mac(std::string clause) { found_.on_that_mac.push_back(std::move(clause)); }

  /// The library may have to be installed: by conda in its environments, and otherwise by whatever has it.
  void suspect_absence();
  /// The file that asks may have been built for what is no longer there. `by_hand` serves if nothing is known to build
  /// it.
  void suspect_build(std::string_view by_hand = {}) { packages().at_fault.faulty_builds = {{asker_}, by_hand}; }

  TextFinding finished(const Rule& rule) &&;

 private:
  const paste::LoaderError& error_;
  std::string asker_;
  TextFinding found_;
};

}  // namespace rpathfix::diagnose
