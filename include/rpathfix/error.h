#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "rpathfix/export.h"
#include "rpathfix/handle.h"

namespace rpathfix {

/// The job could not be done. A broken environment is a result, never an Error.
///
/// what() is a sentence for people. It may quote a path, so pass it through printable() before a terminal.
class RPATHFIX_API Error : public std::runtime_error {
 public:
  Error(std::string code, const std::string& message);
  ~Error() override;
  Error(const Error&) noexcept = default;
  Error& operator=(const Error&) noexcept = default;

  /// What kind of failure this is. Later releases may add codes.
  ///
  /// | Code            | Meaning                                                             |
  /// |-----------------|---------------------------------------------------------------------|
  /// | bad-option      | An option or argument has a value that cannot be used               |
  /// | not-found       | No such environment, file, rule, repair or load command             |
  /// | io              | The disk refused a read or a write                                  |
  /// | malformed       | A file that the job needs is not what it should be                  |
  /// | limit           | The input is past one of the documented limits                      |
  /// | no-room         | An edit does not fit in the header padding                          |
  /// | frozen          | The environment is marked frozen                                    |
  /// | locked          | Another program is changing the environment                         |
  /// | changed         | A file is no longer as it was read, planned or left by a repair     |
  /// | cancelled       | The progress callback asked to stop                                 |
  /// | half-applied    | A repair was interrupted; undo() reverses it                        |
  ///
  /// With every code but half-applied, nothing was changed.
  const std::string& code() const noexcept RPATHFIX_LIFETIMEBOUND;

 private:
  std::shared_ptr<const std::string> code_;
};

}  // namespace rpathfix
