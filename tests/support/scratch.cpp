#include "support/scratch.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <memory>
#include <set>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <utf8proc.h>

#include "support/run.h"

namespace rpathfix::test {

namespace stdfs = std::filesystem;

namespace {

/// APFS refuses a name that is not UTF-8, and takes two that differ only in case or in their accents' form for one.
void expect_names_that_apfs_takes(const stdfs::path& root) {
  std::set<std::string> seen;
  std::error_code unreadable;
  for (stdfs::recursive_directory_iterator it(root, stdfs::directory_options::skip_permission_denied, unreadable), end;
       it != end; it.increment(unreadable)) {
    const auto* path = reinterpret_cast<const utf8proc_uint8_t*>(it->path().c_str());
    const std::unique_ptr<void, void (*)(void*)> folded(utf8proc_NFKC_Casefold(path), std::free);
    if (folded == nullptr || !seen.insert(static_cast<const char*>(folded.get())).second) {
      ADD_FAILURE() << "a Mac's disk cannot hold " << it->path();
    }
  }
}

}  // namespace

Scratch::Scratch() {
  std::string pattern = (stdfs::temp_directory_path() / "rpathfix-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  root_ = stdfs::canonical(pattern);
}

Scratch::~Scratch() {
  if (is_as_on_a_mac()) expect_names_that_apfs_takes(root_);
  std::error_code ignored;
  stdfs::remove_all(root_, ignored);
}

stdfs::path Scratch::at(std::string_view path) const { return root().append(path); }

stdfs::path Scratch::fresh(const std::string& path) const {
  stdfs::create_directories(at(path).parent_path());
  stdfs::remove(at(path));
  return at(path);
}

std::string Scratch::write(const std::string& path, std::string_view bytes, unsigned mode) const {
  write_file(fresh(path), bytes);
  return chmod(path, mode);
}

std::string Scratch::chmod(const std::string& path, unsigned mode) const {
  stdfs::permissions(at(path), static_cast<stdfs::perms>(mode));
  return path;
}

std::string Scratch::symlink(const std::string& path, const std::string& target) const {
  stdfs::create_symlink(target, fresh(path));
  return path;
}

std::string Scratch::hard_link(const std::string& path, const std::string& existing) const {
  stdfs::create_hard_link(at(existing), fresh(path));
  return path;
}

std::string Scratch::folder(const std::string& path) const {
  stdfs::create_directories(at(path));
  return path;
}

void Scratch::remove(const std::string& path) const { stdfs::remove_all(at(path)); }

std::string Scratch::read(const std::string& path) const { return read_file(at(path)); }

std::map<std::string, std::string> Scratch::snapshot(const std::string& folder) const {
  std::map<std::string, std::string> found;
  for (stdfs::recursive_directory_iterator it(at(folder)), end; it != end; ++it) {
    const std::string path = it->path().string().substr(root().size());
    if (path.ends_with("/conda-meta/rpathfix") || path.ends_with("/.rpathfix")) {
      it.disable_recursion_pending();
    } else if (it->is_symlink()) {
      found[path] = "-> " + stdfs::read_symlink(it->path()).string();
    } else if (it->is_regular_file()) {
      const std::string bytes = read_file(it->path());
      found[path] = fmt::format("{:o} {} {:x}", static_cast<unsigned>(it->status().permissions()), bytes.size(),
                                std::hash<std::string>{}(bytes));
    } else {
      found[path] = "folder";
    }
  }
  return found;
}

std::string read_file(const stdfs::path& file) {
  const std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void write_file(const stdfs::path& file, std::string_view bytes) {
  std::ofstream out(file, std::ios::binary);
  if (!(out << bytes).flush()) throw std::runtime_error("cannot write " + file.string());
}

}  // namespace rpathfix::test
