#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on input that nobody vouches for, all far above real use. docs/limits.md lists them.
namespace rpathfix::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t paste_bytes = 256 * mebibyte;
inline constexpr std::size_t load_command_bytes = 16 * mebibyte;
/// One export trie, bind stream, symbol table or signature.
inline constexpr std::size_t linkedit_table_bytes = 256 * mebibyte;
/// One conda record, RECORD, history or journal.
inline constexpr std::size_t record_bytes = 256 * mebibyte;
/// One .condarc or .mambarc, and the anchors in it.
inline constexpr std::size_t condarc_bytes = mebibyte;
inline constexpr std::size_t yaml_anchors = 1024;
/// Of JSON, of a property list, and of brackets in YAML.
inline constexpr std::size_t nesting_depth = 64;
/// One requirement of a package.
inline constexpr std::size_t spec_bytes = 1024;
/// What is unpacked of an archive to reach its list of files.
inline constexpr std::size_t archive_info_bytes = 64 * mebibyte;
/// All that is unpacked of an archive that is checked, and the files, links and folders in it.
inline constexpr std::uint64_t archive_bytes = std::uint64_t{8192} * mebibyte;
inline constexpr std::size_t archive_members = 250'000;
/// macOS's PATH_MAX, which counts the final NUL.
inline constexpr std::size_t path_bytes = 1024;
/// Changes of packages that are simulated for one environment in one check.
inline constexpr std::size_t package_trials = 16;
/// Findings of one rule that one repair cures, and that each get a paragraph and a simulated reinstall.
inline constexpr std::size_t findings_told_apart = 3;
inline constexpr std::size_t folder_depth = 256;
/// Links followed in one path. This is macOS's MAXSYMLINKS, so it is also part of the simulation.
inline constexpr int link_hops = 32;
/// Images in one simulated process, and so also the depth of dependencies.
inline constexpr std::size_t images_per_process = 65535;
/// Libraries that are tried for a dangling link on the strength of their symbols: declared ones, and those beside it.
inline constexpr std::size_t link_targets = 8;
/// Environments whose copy of one build is looked at, until one is intact.
inline constexpr std::size_t installed_copies = 8;
/// Files of python code that are read to learn what one import is sure to import.
inline constexpr std::size_t followed_sources = 256;
/// For one finding, a search of the channels: its choices, those of them that are simulated, and the wheels that it
/// tries.
inline constexpr std::size_t search_steps = 5000;
inline constexpr std::size_t search_simulations = 200;
inline constexpr std::size_t search_wheels = 8;
/// Times that a plan goes on to the faults which its repairs uncover.
inline constexpr std::size_t repair_rounds = 64;

}  // namespace rpathfix::limits
