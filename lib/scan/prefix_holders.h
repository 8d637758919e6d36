#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "package/prefix_move.h"

/// The files that still hold the path of an environment that was moved, copied or packed.
namespace rpathfix::scan {

class ActivatedEnv;

struct PrefixHolder {
  enum class Form : std::uint8_t {
    text,
    link,
    c_strings,      ///< A binary into which a client wrote the prefix.
    load_commands,  ///< Any other Mach-O file. Its other strings may be no C strings, or share their tails.
  };
  std::string path;
  std::string old_prefix;
  Form form = Form::text;
};

/// From the environment's former prefixes to its present one.
package::PrefixMove move_of(const ActivatedEnv& env);

/// `real_path` is a file or a link of the environment.
std::optional<PrefixHolder> prefix_holder_at(const ActivatedEnv& env, const std::string& real_path);

/// All of them, sorted. It reads nearly every file, unless the environment has no former prefix.
std::vector<PrefixHolder> prefix_holders_of(const ActivatedEnv& env);

/// The file with the new prefix in it, not yet signed. For `text` and `c_strings`. Throws as PrefixMove does.
SourcePtr moved_content(const ActivatedEnv& env, const PrefixHolder& holder);

/// What is known of an environment that conda-pack made.
struct Packing {
  std::string unpacker;                ///< Its conda-unpack. It is "" if there is none, or if that has done its work.
  std::vector<PrefixHolder> unfilled;  ///< A few of the files that wait for it, with their placeholders.
};
Packing packing_of(const ActivatedEnv& env);

}  // namespace rpathfix::scan
