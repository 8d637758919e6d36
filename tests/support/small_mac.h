#pragma once

#include <string>
#include <vector>

#include "rpathfix/options.h"
#include "support/linker.h"
#include "support/scratch.h"

namespace rpathfix::test {

/// A Mac with one healthy conda environment: a python, whose rpath is the environment's lib, and libfoo.
class SmallMac : public Scratch {
 public:
  static inline const std::string home = "/Users/a";
  static inline const std::string prefix = home + "/miniforge3";
  static inline const std::string python = prefix + "/bin/python3.9";
  static inline const std::string libfoo = prefix + "/lib/libfoo.1.dylib";
  static inline const std::string tool = prefix + "/bin/tool";

  explicit SmallMac(std::string arch = "arm64");

  /// macOS 14.0 in this sysroot, with no environment chosen.
  Options options() const;

  /// Adds an extension module, and returns its path.
  std::string module(const std::string& name, const Spec& spec) const;
  /// Adds `tool`, which needs libfoo. With no rpath it is broken, and has a safe repair.
  std::string add_tool(const std::vector<std::string>& rpaths = {}) const;
  /// Adds an empty environment below envs/, and returns its prefix.
  std::string add_environment(const std::string& name) const;
  /// Writes the conda record of a package, whose files are relative to the prefix.
  void record(const std::string& package, const std::vector<std::string>& files) const;

 private:
  std::string arch_;
};

}  // namespace rpathfix::test
