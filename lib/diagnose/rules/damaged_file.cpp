#include <algorithm>
#include <array>
#include <cerrno>

#include "base/path.h"
#include "diagnose/rule.h"
#include "scan/faults/obstacle.h"

namespace rpathfix::diagnose::rules::damaged_file {
namespace {

using dyld::Outcome;

/// "built for Linux", or "" for a file that was meant for macOS.
std::string_view foreign_kind(const dyld::ImageFile* file) {
  if (file == nullptr) return {};
  if (file->image().format == macho::Format::elf) return "built for Linux";
  return file->image().format == macho::Format::windows ? "built for Windows" : "";
}

bool accounts_for(const Evidence& evidence) {
  constexpr std::array outcomes = {Outcome::not_a_file, Outcome::unreadable,     Outcome::not_macho,
                                   Outcome::damaged,    Outcome::wrong_platform, Outcome::wrong_file_type};
  return std::ranges::count(outcomes, evidence.outcome) > 0;
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::optional<Cause> cause = claim_refusal(context, fault, accounts_for);
  // A package for another system is one mistake, however many files it has.
  if (cause && !foreign_kind(context.env().machine().file(cause->path)).empty()) {
    cause->keys = {"package " + context.package_key(cause->path)};
  }
  return cause;
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  for (const std::string& folder : context.survey().closed_folders) causes.push_back({folder});
  return causes;
}

struct Denial {
  std::string path;  ///< The folder that keeps this user from the file, else the file itself.
  fs::Stat stat = {};
  bool is_by_mode = false;
};

Denial denial_of(const ActivatedEnv& env, const Finding& finding) {
  const dyld::ImageFile* file = env.machine().file(finding.path());
  const int error = finding.faults.empty() ? env.disk().entries(finding.path()).error
                    : file != nullptr      ? file->error()
                                           : EACCES;
  std::string path = path::normalize(finding.path());
  while (path != "/" && fs::is_denial(env.disk().stat(path).error)) path.resize(path::parent(path).size());
  const fs::Stat& stat = env.disk().stat(path).value;
  const std::uint32_t needed = stat.type == fs::FileType::folder ? 0500 : 0400;
  return {path, stat, error == EACCES && !(stat.is_own && (stat.mode & needed) == needed)};
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  if (finding.faults.empty() || finding.evidence.outcome == Outcome::unreadable) {
    // Outside the environment it may be someone's home folder, which is closed on purpose.
    const Denial denial = denial_of(env, finding);
    if (denial.is_by_mode && (denial.stat.is_own || env.holds(denial.path)))
      finding.mac.closed = {denial.path, denial.stat.is_own};
    return;
  }
  // A wheel that came damaged may be one that pip built, or picked for another system.
  const env::Package* shipped_by = env.owner_with_matching_hash(finding.path());
  if (!is_conda_package(shipped_by)) {
    finding.packages.at_fault.may_differ_from_package = true;
  } else {
    finding.packages.at_fault.faulty_builds = {{finding.path()}, "move to another build"};
  }
}

const macho::Damage* damage_of(const macho::Image& image) {
  for (const macho::Slice& slice : image.slices) {
    if (slice.layout.damage) return &*slice.layout.damage;
  }
  return image.damage ? &*image.damage : nullptr;
}

std::string condition_of(const dyld::ImageFile* file, Outcome outcome) {
  if (file == nullptr) return "is not a file";
  if (const std::string_view kind = foreign_kind(file); !kind.empty()) return fmt::format("is {}", kind);
  if (outcome == Outcome::wrong_platform) return "is built for another Apple system than macOS";
  if (outcome == Outcome::wrong_file_type) return "is not the kind of file that can be loaded here";
  const macho::Image& image = file->image();
  if (image.format == macho::Format::empty) return "is empty";
  if (image.format == macho::Format::text) return "is a text file";
  if (image.format == macho::Format::archive) return "is a static library";
  if (!image.is_macho()) return "is not a macOS library";
  const macho::Damage* damage = damage_of(image);
  return damage != nullptr && damage->kind == macho::Damage::Kind::content ? "is cut off" : "is damaged";
}

void describe_denial(FindingWriter& writer) {
  const Denial denial = denial_of(writer.env(), writer.finding());
  const std::string name = writer.short_name(denial.path);
  if (!denial.is_by_mode) {
    writer.say("It is not the mode of {} that forbids it, but macOS's privacy settings or an access list.", name);
    writer.advise("allow your terminal to read it, in System Settings or the Finder's Get Info");
  } else if (denial.stat.is_own) {
    writer.say("{} is yours, but its mode ({:04o}) does not let you read it.", name, denial.stat.mode);
  } else {
    writer.say("{} belongs to another user, as after an install with sudo, and its mode ({:04o}) keeps you out.", name,
               denial.stat.mode);
    if (!writer.finding().mac.closed) writer.advise("ask its owner to let you read it");
  }
}

void describe_closed_folder(FindingWriter& writer) {
  const std::string folder = writer.finding().path();
  const int error = writer.env().disk().entries(folder).error;
  writer.headline(fmt::format("the folder {} could not be checked{}", writer.short_name(folder),
                              fs::is_denial(error) ? ": permission denied" : ""));
  if (fs::is_denial(error)) {
    describe_denial(writer);
  } else {
    writer.say("It lies more than {} folders deep, or its path is too long.", limits::folder_depth);
  }
}

void describe(FindingWriter& writer) {
  if (writer.finding().faults.empty()) {
    describe_closed_folder(writer);
    return;
  }
  const ActivatedEnv& env = writer.env();
  const std::string path = writer.finding().path();
  const dyld::ImageFile* file = env.machine().file(path);
  const dyld::Attempt& refusal = *scan::obstacle_of(env, writer.fault())->attempt;
  if (refusal.outcome == Outcome::unreadable) {
    writer.blame(writer.file() + " cannot be read: permission denied");
    writer.say_owner();
    describe_denial(writer);
    return;
  }
  writer.blame(writer.file() + " " + condition_of(file, refusal.outcome));
  writer.say_owner();
  if (const macho::Damage* damage = file == nullptr ? nullptr : damage_of(file->image())) {
    writer.say("In detail: {}.", damage->text);
  } else if (!refusal.reason.empty() && (writer.fault().requester.empty() || refusal.outcome == Outcome::damaged)) {
    writer.say("In the loader's words: {}.", refusal.reason);
  }
  if (env.packaged() != nullptr) return;
  const env::Package* shipped_by = env.owner_with_matching_hash(path);
  if (is_conda_package(shipped_by)) {
    writer.say("The file is as its package ({}) shipped it, so the same build would fail again.",
               shipped_by->subdir.empty() ? shipped_by->name : shipped_by->subdir);
  } else if (shipped_by == nullptr && writer.packages().owner != nullptr && foreign_kind(file).empty()) {
    writer.say("An interrupted download or a full disk can do this.");
  }
}

}  // namespace

extern const Rule rule = {
    .name = "damaged-file",
    .summary = "The file is cut off, malformed, or made for another system",
    .explanation = R"(The file is there, and macOS cannot load it. A download or a copy was cut short, the
disk was full, or a tool rewrote it badly. Or it was never meant for this system: a
Linux library in a copied environment, an iOS build, or a Git LFS pointer in place
of the real thing. A file or folder that you may not read is reported here too, with
the command that gives you access.

The cure is to get the right file again. `rpathfix fix` restores it from the
package cache if the copy there has the recorded hash. Otherwise reinstall its
package, after `conda clean --packages` if the cached copy is damaged as well.

It is tempting to sign the file again, or to patch its header. That can silence the
error, but the missing code is still missing.)",
    .recipe_advice = "see that the build uses the compiler for macOS, and that no later step spoils the file",
    .accounts_for = accounts_for,
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::damaged_file
