#include "journal/single_file.h"

#include <map>
#include <random>
#include <system_error>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"
#include "fs/writer.h"
#include "journal/replace.h"
#include "journal/workspace.h"
#include "journal/write_access.h"

namespace rpathfix::journal {
namespace {

class Replacer {
 public:
  Replacer(const fs::Sysroot& sysroot, const fs::Disk& disk) : writer_(sysroot), disk_(disk) {}
  Replacer(const Replacer&) = delete;
  Replacer& operator=(const Replacer&) = delete;
  /// The files are whole either way, and an error now would claim that they had not changed.
  ~Replacer() {
    for (const auto& file : staged_) {
      const std::string& staged = file.second;
      attempt([&] { writer_.remove(staged); });
      attempt([&] { writer_.sync(std::string(path::parent(staged))); });
    }
  }

  void stage(const Replacement& file) {
    const fs::OrErrno<fs::Stat> old = disk_.view()->lstat(file.real_path);
    if (old.value.type != fs::FileType::regular)
      fail(errc::io, "{}", old ? "it is not a regular file" : std::generic_category().message(old.error));
    const std::string folder(path::parent(file.real_path));
    refuse_if_unwritable(writer_, disk_, {folder});
    std::random_device random;
    const std::string& staged = staged_[file.real_path] =
        path::join(folder, fmt::format(".rpathfix-{:08x}{:08x}.tmp", random(), random()));
    writer_.make_file(staged, *file.content, old.value.mode, file.real_path);
    writer_.sync(staged);
  }

  void replace(const Replacement& file) {
    if (!replace_if_unchanged(writer_, disk_, staged_.at(file.real_path), file.real_path, file.before,
                              {.kind = FileState::Kind::file})) {
      fail(errc::changed, "another program changed it just now");
    }
    replaced_.push_back(file.real_path);
  }

  /// Each old file is where its new one was staged, if the disk can exchange names. Returns those that stay replaced.
  std::vector<std::string> put_back() {
    std::erase_if(replaced_, [&](const std::string& real_path) {
      bool is_back = false;
      attempt([&] { is_back = writer_.exchange(staged_.at(real_path), real_path); });
      return is_back;
    });
    return replaced_;
  }

 private:
  fs::Writer writer_;
  const fs::Disk& disk_;
  std::map<std::string, std::string> staged_;
  std::vector<std::string> replaced_;
};

}  // namespace

void replace_files(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::vector<Replacement>& replacements) {
  Replacer replacer(sysroot, disk);
  for (const auto step : {&Replacer::stage, &Replacer::replace}) {
    for (const Replacement& file : replacements) {
      try {
        (replacer.*step)(file);
      } catch (const Error& error) {
        const std::vector<std::string> edited = replacer.put_back();
        fail(edited.empty() ? error.code().c_str() : errc::half_applied, "{} was left as it was: {}{}", file.real_path,
             error.what(), edited.empty() ? "" : "; these were edited already: " + text::join(edited, ", "));
      }
    }
  }
}

void append_to_file(const fs::Sysroot& sysroot, const fs::Disk& disk, const std::string& real_path,
                    std::string_view text) {
  fs::Writer writer(sysroot);
  try {
    if (!disk.view()->lstat(real_path)) writer.make_file(real_path, *memory_source(""), 0644, "");
  } catch (const Error&) {
    if (!disk.view()->lstat(real_path)) throw;  // else another script was quicker
  }
  writer.append(real_path, text);
}

}  // namespace rpathfix::journal
