#pragma once

#include <string>

#include "dyld/checks/rejection.h"
#include "dyld/config.h"

/// Whether dyld takes a file that it has found.
namespace rpathfix::dyld {

struct Judgement {
  /// The slice that loads, or that would but for a fault in its signature or its rpaths.
  const macho::Slice* slice = nullptr;
  Objection objection;
  bool by_dyld = false;  ///< For a program: the kernel has started it, so dyld prints any objection.
};

/// One file, as a candidate for a library.
struct Found {
  const ImageFile& file;
  const std::string& path;  ///< As the candidate spells it.
  const std::string& real_path;
  bool must_be_dylib = true;
  bool as_dlopen = false;  ///< See Request.
};

Judgement judge_library(const Config& config, const Found& found);

/// What the kernel, and from macOS 26 dyld, make of a program. Its signature is a matter for fatal_signature().
Judgement judge_program(const fs::Disk& disk, const Settings& settings, const ImageFile& file,
                        const std::string& real_path);

/// The number that one of this machine's errors has on a Mac.
int mac_errno(int error);

}  // namespace rpathfix::dyld
