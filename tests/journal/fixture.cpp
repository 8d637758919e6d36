#include "fixture.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "base/digest.h"
#include "base/fail.h"
#include "fs/disk_view.h"

namespace rpathfix::journal {

std::string with_new_checksum(const std::string& json) {
  const std::string covered = json.substr(0, json.rfind(",\"checksum\""));
  return covered + ",\"checksum\":\"" + sha256_hex(*memory_source(covered)) + "\"}\n";
}

void disk_fails() { fail(errc::io, "the disk failed"); }

std::string outcome(const std::function<void()>& job) {
  try {
    job();
    return "ok";
  } catch (const Error& error) {
    return error.code() + ": " + error.what();
  }
}

std::string outcome_in_child(const std::function<void()>& job) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
  const pid_t child = ::fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) {
    // noexcept, so that no exception carries the child on into the parent's tests.
    const std::string text = [&]() noexcept { return outcome(job); }();
    ::_exit(::write(ends[1], text.data(), text.size()) < 0 ? 1 : 0);
  }
  ::close(ends[1]);
  int status = 0;
  ::waitpid(child, &status, 0);
  std::array<char, 4096> text{};
  const ssize_t size = ::read(ends[0], text.data(), text.size());
  ::close(ends[0]);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) return "killed";
  return size > 0 ? std::string(text.data(), size) : "crashed";
}

JournalTest::JournalTest() { reset(); }

void JournalTest::reset() {
  mac.remove("/env");
  mac.write("/env/conda-meta/history", "");
  mac.hard_link("/env/lib/libfoo.dylib", mac.write("/env/pkgs/foo/libfoo.dylib", "old foo", 0755));
  mac.write("/env/bin/tool", "old tool", 0555);
  mac.symlink("/env/lib/liblapack.dylib", "gone.dylib");
  mac.symlink("/env/lib/libsoft.dylib", "/env/pkgs/foo/libfoo.dylib");
}

fs::Disk JournalTest::disk() const { return fs::Disk(fs::disk_view(fs::Sysroot(mac.root()))); }

Site JournalTest::site(fs::Writer* writer) {
  return {.sysroot = fs::Sysroot(mac.root()),
          .prefix = prefix,
          .writer = writer != nullptr ? writer : &quick_writer_,
          .patience = {}};
}

Change JournalTest::file(const std::string& path, const std::string& bytes, std::uint32_t mode) const {
  const SourcePtr content = memory_source(bytes);
  return {path, "write " + path, state_of(disk(), path), {FileState::Kind::file, sha256_hex(*content), mode}, content};
}

Change JournalTest::link(const std::string& path, const std::string& target) const {
  return {path, "link " + path, state_of(disk(), path), {.kind = FileState::Kind::link, .target = target}};
}

std::vector<Change> JournalTest::repair() const {
  return {file("/env/lib/libfoo.dylib", "new foo", 0755), link("/env/lib/liblapack.dylib", "libfoo.dylib"),
          file("/env/lib/libsoft.dylib", "a file now"), link("/env/bin/tool", "other"),
          file("/env/share/deep/libnew.dylib", "new")};
}

std::string JournalTest::try_apply(const std::vector<Change>& changes, fs::Writer* writer) {
  return outcome([&] { journal::apply(site(writer), changes); });
}

std::string JournalTest::try_undo(const std::string& id, fs::Writer* writer) {
  return outcome([&] { undo(site(writer), id); });
}

void JournalTest::interrupt(const std::vector<Change>& changes, const std::string& path) {
  WatchedWriter killer(mac, [&](const Step& step) {
    if (step.verb == "rename" && step.path == path) ::raise(SIGKILL);
  });
  ASSERT_EQ(outcome_in_child([&] { journal::apply(site(&killer), changes); }), "killed");
}

}  // namespace rpathfix::journal
