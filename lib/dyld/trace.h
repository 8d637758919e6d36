#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dyld/image_list.h"

namespace rpathfix::dyld {

/// Why a path was tried.
enum class Origin : std::uint8_t {
  load_path,          ///< The load path itself, with any @loader_path or @executable_path expanded.
  rpath,              ///< An LC_RPATH.
  variable,           ///< A DYLD_* variable, or LC_DYLD_ENVIRONMENT.
  fallback,           ///< A default fallback folder.
  cryptex,            ///< The same path below the OS cryptex.
  working_directory,  ///< A relative path.
  already_loaded,     ///< No search: a loaded image has this name.
};

/// What came of trying it.
enum class Outcome : std::uint8_t {
  loaded,
  absent,              ///< Nothing there, a dangling link or a link loop.
  not_a_file,          ///< A folder or the like.
  unreadable,          ///< It cannot be opened.
  not_macho,           ///< Empty, or of another format.
  damaged,             ///< Cut off, or its header fails validation.
  duplicate_rpath,     ///< It has one LC_RPATH twice.
  zero_fill_offset,    ///< A section that takes no room in the file gives an offset in it (macOS 27).
  misaligned_strings,  ///< The string table is at an offset that 8 does not divide (macOS 27).
  wrong_architecture,  ///< No slice fits the process.
  wrong_platform,      ///< Built for iOS or the like.
  wrong_file_type,     ///< Such as a bundle named as a dependency.
  too_new,             ///< It has a required load command that this macOS predates.
  bad_signature,       ///< The kernel would refuse its signature, or its lack of one.
  old_library,         ///< Its compatibility version is too low (macOS 11).
  policy,              ///< A hardened or restricted program may not load it.
  quarantined,         ///< It was downloaded, and cannot have been notarised.
  reported,            ///< A real dyld refused it, for a reason that is not simulated.
};

/// Whether an edit of the file itself can end the refusal.
inline bool is_cured_by_edit(std::optional<Outcome> outcome) {
  return outcome == Outcome::bad_signature || outcome == Outcome::duplicate_rpath ||
         outcome == Outcome::zero_fill_offset;
}

struct Attempt {
  std::string path;  ///< As dyld would print it.
  Origin origin = Origin::load_path;
  std::string detail;  ///< The rpath as written, or the variable's name.
  std::string owner;   ///< The real path of the image that holds the rpath, or the LC_DYLD_ENVIRONMENT.
  Outcome outcome = Outcome::absent;
  std::string reason;  ///< In dyld's words for this macOS; empty when it loaded.
  std::string file;    ///< The real path of the file that was judged, if there was one.
};

/// One search: for a load command, the argument of dlopen or an inserted library.
struct Search {
  enum class Kind : std::uint8_t { dependency, dlopen, inserted };
  /// What dyld says of a failed search besides its attempts.
  enum class Remark : std::uint8_t {
    none,
    at_paths_forbidden,  ///< The program may not expand @ paths.
    no_rpaths,           ///< No image on the stack has an LC_RPATH.
    no_usable_rpaths,    ///< Some image has, but none gave a path to try.
    cut_short,           ///< The last attempt ended the search, and its reason is the whole story (macOS 11).
  };
  Kind kind = Kind::dependency;
  std::optional<ImageIndex> requester;  ///< Empty for a dlopen with no host.
  int ordinal = 0;                      ///< Of a dependency, from 1.
  std::string load_path;
  bool weak = false;
  bool reexport = false;
  bool upward = false;
  bool delay_init = false;
  /// In order, with repeats. If the search succeeded, the last is the one that did, and only the first 256 of the
  /// others are kept.
  std::vector<Attempt> attempts;
  /// With `keep_going`, a failed search has one too if it refused a file only for what is_cured_by_edit(), its
  /// quarantine or its compatibility version.
  std::optional<ImageIndex> target;
  Remark remark = Remark::none;
};

struct Failure {
  enum class Kind : std::uint8_t {
    library,  ///< A required search failed: `search`.
    symbol,   ///< `image` imports `symbol`, and `expected_in` lacks it.
    program,  ///< The program cannot start: `attempt`.
    killed,   ///< `image` has stale page hashes, or is an unsigned program: `attempt`. dyld prints nothing.
    tables,   ///< The symbol tables of `image` are damaged: `attempt.reason`.
  };
  Kind kind = Kind::library;
  std::optional<std::size_t> search;  ///< A position in Trace::searches. For a symbol, the one that its ordinal names.
  std::optional<ImageIndex> image;    ///< The requester, the importer or the file at fault.
  std::string symbol;
  int ordinal = 0;                        ///< The symbol's library ordinal; see macho::ordinal.
  std::optional<ImageIndex> expected_in;  ///< Empty for a flat or weak-definition lookup, and for an absent library.
  /// The process starts, and dies only if the function is called. Such a failure leaves Trace::loads true.
  bool lazy = false;
  Attempt attempt;
};

/// What happened in one launch or one dlopen. It is data, with its repeats; prose belongs to rendering.
struct Trace {
  /// In load order. After a dlopen it begins with the host's images, at the positions that they have in its trace.
  ImageList images;
  std::size_t first_new_image = 0;  ///< The images before this one are the host's.
  std::vector<Search> searches;     ///< Only this launch's or dlopen's, in the order of their searches.
  std::vector<Failure> failures;    ///< Likewise, in dyld's order.
  bool loads = true;
  std::string arch;  ///< Of the process.
};

}  // namespace rpathfix::dyld
