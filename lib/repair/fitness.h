#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "repair/remedy.h"
#include "scan/activated_env.h"

/// Whether a library could serve a request, before a whole simulation is spent on it.
namespace rpathfix::repair {

/// Whether the library is the load path's own under another number, as libffi.8 is for libffi.7.
bool is_other_version(std::string_view load_path, const std::string& real_path, const macho::Slice& slice);

/// The symbols that the requester must find behind the load path. Throws Error if its tables are damaged.
std::vector<std::string_view> symbols_needed(const scan::ActivatedEnv& env, const scan::Fault& fault);

enum class Fit : std::uint8_t {
  unfit,     ///< Another architecture or version, or it lacks a symbol.
  possible,  ///< Nothing is against it, but no symbol is needed, or some may come from a system library.
  proven,    ///< It has every symbol that is needed.
};

Fit fit_of(const scan::ActivatedEnv& env, const std::string& library, const Faults& faults);

/// The first of scan::outside_libraries() that is not unfit, or "".
std::string fitting_outside(const scan::ActivatedEnv& env, const scan::Fault& fault);

/// Whether its compatibility version is below the one that the requester was built against.
bool is_older_than_asked(const scan::ActivatedEnv& env, const std::string& library, const scan::Fault& fault);

/// Whether its signature is unsound, and no package's record says that it was installed so.
bool has_unrecorded_damage(const scan::ActivatedEnv& env, const std::string& real_path);

/// A valid signature, or none on Intel.
bool is_acceptable(const macho::Verdict& verdict, const macho::Slice& slice);

}  // namespace rpathfix::repair
