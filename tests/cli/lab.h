#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "support/archive_writer.h"

namespace rpathfix::test {

/// A home on this machine's own disk, with a local channel of tiny Intel packages and the real micromamba. Paths start
/// from the home.
class Lab : public Scratch {
 public:
  static inline const std::string prefix = "/root/envs/lab";
  static inline const std::string cache = "/root/pkgs";

  /// "" if micromamba is not on PATH.
  static const std::string& real_client();
  static std::string library(const std::string& leaf);
  static std::string program(const Words& libraries = {});

  Lab();

  void publish(const MemberList& files, About about);
  /// Puts a shell script in the client's place. $REAL is the client.
  void wrap(const std::string& script) const;

  /// With this home's variables, and no others.
  Words line(const Words& words) const;
  /// Runs the real client on an environment. Throws if it fails.
  void client(const std::string& verb, const Words& arguments, const std::string& environment = prefix) const;
  Words rpathfix_line(const Words& arguments) const;
  /// Both streams are in `out`.
  Ran rpathfix(const Words& arguments) const;

  /// Each as NAME-VERSION-BUILD, sorted.
  Words installed() const;
  /// The paths in the cache that end so.
  Words cached(const std::string& ending) const;

 private:
  Words records_;
};

}  // namespace rpathfix::test
