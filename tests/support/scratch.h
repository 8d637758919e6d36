#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace rpathfix::test {

/// A Mac's disk in a temporary folder, which goes away with it. Methods take Mac paths and return the one given.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// The sysroot.
  std::string root() const { return root_.string(); }
  /// Where a Mac path is on this machine.
  std::filesystem::path at(std::string_view path) const;

  /// Makes a new file, so a hard link to an old one keeps its content.
  std::string write(const std::string& path, std::string_view bytes, unsigned mode = 0644) const;
  std::string symlink(const std::string& path, const std::string& target) const;
  std::string hard_link(const std::string& path, const std::string& existing) const;
  std::string folder(const std::string& path) const;
  std::string chmod(const std::string& path, unsigned mode) const;
  void remove(const std::string& path) const;
  std::string read(const std::string& path) const;

  /// Each file's mode and content, each link's target and each folder, leaving out the journal.
  std::map<std::string, std::string> snapshot(const std::string& folder = "/") const;

 private:
  std::filesystem::path fresh(const std::string& path) const;
  std::filesystem::path root_;
};

std::string read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view bytes);

}  // namespace rpathfix::test
