#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/version.h"
#include "macho/image.h"

namespace rpathfix::dyld {

/// The generations of dyld's messages.
enum class Wording : std::uint8_t {
  old_loader,  ///< "image not found", or "Did find:".
  plain,       ///< "tried:" lists.
  quoted,      ///< Paths in quotes, and other names in parentheses.
  with_uuids,  ///< Each image follows its UUID.
};

/// The checks of header validation that apply only to files built with a recent enough SDK.
enum class Check : std::uint8_t {
  has_uuid,
  unique_dependencies,
  has_dependency,
  unique_rpaths,
  text_permissions,
  linkedit_permissions,
  data_permissions,
  sections_in_segment,
  unique_segment_names,
  segment_order,
  string_alignment,
};

/// How one release of macOS loads libraries. Every difference between releases is a question asked here. The names
/// in parentheses are those of the rules in docs/dyld.md.
class Profile {
 public:
  explicit Profile(Version macos) : macos_(macos.as_macos()) {}

  /// The last release whose rules are known. A later one is given the same.
  static Version newest();
  /// The releases at which behaviour changes, ascending.
  static std::span<const Version> releases();

  Version macos() const { return macos_; }
  /// macOS 11 has a loader of its own.
  bool has_old_loader() const { return !from(12); }

  // Where it looks.

  /// Whether paths are also tried below the OS cryptex.
  bool has_cryptex() const { return from(13); }
  /// Whether the load path is first tried on disk alone, and then below the cryptex.
  bool tries_disk_and_cryptex_first(std::string_view load_path) const;
  /// Whether the default fallback folders serve this image's requests. Null is a caller in no image.
  bool has_default_fallbacks(const macho::Slice* requester) const;
  /// Whether a library that is given to dlopen with a folder is looked for in the fallback folders.
  bool dlopen_path_has_library_fallbacks() const { return !from(12, 3); }
  /// Whether it is still looked for there with each DYLD_IMAGE_SUFFIX.
  bool dlopen_path_has_suffixed_fallbacks() const { return !from(13); }
  /// Whether DYLD_FALLBACK_* applies to a name that is given to dlopen with a folder.
  bool dlopen_path_obeys_fallback_variables() const { return from(13); }
  /// Whether a relative name given to dlopen is looked for in /usr/lib right after the rpaths.
  bool dlopen_tries_usr_lib() const { return from(13); }
  /// Whether the dependencies of an opened image are looked for as if they too were given to dlopen.
  bool dlopen_rules_reach_dependencies() const { return from(12) && !from(12, 3); }
  /// Whether a leaf name given to dlopen is tried again as a real path.
  bool retries_dlopen_leaf() const { return !from(13); }
  /// Whether LC_DYLD_ENVIRONMENT needs a permission of its own.
  bool guards_embedded_variables() const { return from(12, 5) || has_old_loader(); }
  /// Whether, in a value of it that has an @, a plain element takes the place of all before it.
  bool loses_embedded_elements() const { return from(12) && !from(26, 4); }
  /// Whether LC_DYLD_ENVIRONMENT may set only the variables whose names end in _PATH.
  bool embeds_only_path_variables() const { return !from(14, 4); }
  /// Whether a program that ignores variables still obeys the versioned folders that it embeds.
  bool always_reads_versioned_folders() const { return from(14); }
  /// Whether a leading "/.." after @executable_path removes a folder.
  bool shortens_executable_path() const { return from(13); }
  /// Whether @loader_path is tried again from above a framework's Versions folder.
  bool retries_above_versions(const macho::Slice& requester) const;
  /// Whether the flags of a dylib_use_command count.
  bool reads_use_flags() const { return from(14, 4); }
  /// Whether the shared cache can hide a file that has the same path.
  bool prefers_cache_to_disk() const { return from(13); }

  // What it accepts.

  /// Whether an arm64 process takes an arm64e slice that is not Apple's.
  bool arm64_takes_arm64e() const { return !from(13) || from(14, 4); }
  /// Whether a faulty fat table is reported alone, and overlapping or repeated slices are faults.
  bool validates_fat_table() const { return from(26); }
  /// Whether the header of each library is validated.
  bool validates_libraries() const { return from(15, 4); }
  bool validates_program() const { return from(26); }
  bool validates(const macho::Slice& slice) const;
  /// Whether it refuses a zero-fill section that has a file offset. That is in public reports, and not in the source.
  bool validates_zero_fill() const { return from(27); }
  /// Whether validation applies this check to this slice.
  bool enforces(Check check, const macho::Slice& slice) const;
  /// Whether this macOS rejects the slice because it has the same LC_RPATH twice.
  bool refuses_duplicate_rpaths(const macho::Slice& slice) const;
  /// Whether a library is refused for a compatibility version below that of the load command.
  bool enforces_compatibility_version(const macho::Slice& library) const;
  /// Whether a library that overrides one in the shared cache may lack what it imports.
  bool excuses_imports_of_overrides() const { return from(15); }

  // What it says.

  Wording wording() const;
  /// An architecture, a platform or a symbol, between this release's quotation marks.
  std::string quoted_name(std::string_view name) const;
  /// A path as it stands in a message, where macOS 12.5 blanks its apostrophes.
  std::string printed_path(std::string_view path) const;
  /// The `need` part of a complaint about architecture, without its outer quotes.
  std::string needed_architectures(std::string_view arch) const;
  std::string platform_name(std::uint32_t id) const;
  /// Whether a missing file is explained by its errno and by the shared cache.
  bool explains_absence() const { return from(13); }
  /// Whether "not a mach-o file" follows the complaint about load commands that cannot be walked.
  bool repeats_not_macho() const { return !from(13); }
  /// Whether an @rpath load path with nowhere to look is an error; if not, the library is just absent.
  bool says_no_rpaths_found() const { return from(14); }
  bool says_no_rpaths_used() const { return from(15); }
  /// Whether an unsigned arm64 library has a complaint of its own. It is in public reports, and not in the source.
  bool says_signature_is_missing() const { return from(15); }
  /// Whether a missing weak definition is reported with its importer.
  bool names_weak_importer() const { return from(15); }
  /// Whether several failures are run together; if not, the last replaces the others.
  bool joins_failures() const { return !from(26); }

 private:
  bool from(std::uint32_t first, std::uint32_t second = 0) const { return macos_ >= Version::of(first, second); }

  Version macos_;
};

}  // namespace rpathfix::dyld
