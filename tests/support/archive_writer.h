#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Packages as their builders write them.
namespace rpathfix::test {

struct Member {
  enum class Type : std::uint8_t { file, link, hard_link };
  std::string name;
  std::string content;  ///< For a link, its target.
  Type type = Type::file;
};
using MemberList = std::vector<Member>;

struct About {
  std::string name = "pen";
  std::vector<std::string> depends = {};
  std::string subdir = "osx-arm64";
  std::string placeholder = {};  ///< Recorded for each file that holds it.
  std::string version = "1.0";
  bool has_hashes = false;  ///< And sizes, which a real client wants.
};

enum class Packing : std::uint8_t { tar, tar_bz2, tar_zst, zip_stored, zip_deflated };

/// `kind` is "md5" or "sha256".
std::string checksum_of(const std::string& kind, const std::string& bytes);

std::string packed(const MemberList& members, Packing packing);

/// info/index.json and info/paths.json.
MemberList info_for(const MemberList& files, const About& about);

std::string dot_conda(const MemberList& files, const About& about = {});
std::string tar_bz2(const MemberList& files, const About& about = {});
/// `about.subdir` is its platform tag.
std::string wheel(MemberList files, const About& about);

}  // namespace rpathfix::test
