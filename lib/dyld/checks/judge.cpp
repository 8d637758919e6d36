#include "dyld/checks/judge.h"

#include <cerrno>

#include "dyld/checks/code_signing.h"
#include "dyld/checks/fat_table.h"
#include "dyld/checks/platform.h"
#include "dyld/checks/quarantine.h"
#include "dyld/checks/slice_choice.h"
#include "dyld/checks/validation.h"
#include "macho/linkedit.h"

namespace rpathfix::dyld {
namespace {

using macho::Damage;
using macho::FileType;
using macho::Format;

Judgement refused(Rejection rejection) { return {.objection = std::move(rejection)}; }

bool has_damage(const macho::Slice& slice, Damage::Kind kind) {
  return slice.layout.damage && slice.layout.damage->kind == kind;
}

bool is_loadable_type(FileType type) {
  return type == FileType::dylib || type == FileType::bundle || type == FileType::execute;
}

/// A Catalyst program also takes Catalyst's libraries.
bool suits_platform(const Config& config, const macho::Slice& slice) {
  const std::uint32_t id = platform_of(slice).id;
  return id == platform_macos || id == config.platform;
}

/// Keeps the slice if the objection leaves its load commands worth following.
Judgement concluded(const macho::Slice& slice, Objection objection) {
  const bool usable = !objection || objection->outcome == Outcome::bad_signature ||
                      objection->outcome == Outcome::quarantined ||
                      (is_cured_by_edit(objection->outcome) && !slice.layout.damage);
  return {usable ? &slice : nullptr, std::move(objection)};
}

/// macOS 12 and later. See dyld-940 MachOFile.cpp, compatibleSlice, and JustInTimeLoader.cpp, makeJustInTimeLoaderDisk.
class Judge {
 public:
  Judge(const Config& config, const Found& found)
      : config_(config), profile_(config.profile), found_(found), image_(found.file.image()) {}

  Judgement run() const {
    if (image_.format == Format::empty) return refused({Outcome::not_macho, ""});
    if (!image_.is_macho()) return refused({Outcome::not_macho, not_macho()});
    const macho::Slice* slice = choose_library_slice(image_, config_.arch, profile_);
    if (Objection objection = image_.format == Format::fat ? check_fat(slice) : check_thin(slice)) {
      return refused(*objection);
    }
    for (const auto check :
         {&Judge::check_commands, &Judge::check_platform, &Judge::check_type, &Judge::check_content}) {
      if (Objection objection = (this->*check)(*slice)) return concluded(*slice, objection);
    }
    return concluded(*slice, refused_signature(config_, found_, *slice));
  }

 private:
  std::string not_macho() const {
    return profile_.validates_libraries() ? "slice is not valid mach-o file" : "not a mach-o file";
  }

  std::string have_and_need(std::string_view have) const {
    return fmt::format("(have {}, need {})", profile_.quoted_name(have),
                       profile_.quoted_name(profile_.needed_architectures(config_.arch)));
  }

  Objection check_fat(const macho::Slice* slice) const {
    if (image_.slices.empty()) return damaged("{}", image_.damage->text);
    const std::string fault = fat_table_fault(image_, profile_);
    if (!fault.empty() && profile_.validates_fat_table()) return damaged("{}", fault);
    if (fault.empty() && slice != nullptr) return std::nullopt;
    return rejected(fault.empty() ? Outcome::wrong_architecture : Outcome::damaged,
                    "{}fat file, but missing compatible architecture {}", fault,
                    have_and_need(listed_architectures(image_)));
  }

  Objection check_thin(const macho::Slice* slice) const {
    const macho::Slice& only = image_.slices.front();
    if (image_.damage) return damaged("{}", not_macho());
    if (only.layout.big_endian) return Rejection{Outcome::wrong_architecture, not_macho()};
    if (slice != nullptr) return std::nullopt;
    return rejected(Outcome::wrong_architecture, "mach-o file, but is an incompatible architecture {}",
                    have_and_need(only.arch));
  }

  /// Where dyld would print addresses in its own memory, the words are ours.
  Objection check_commands(const macho::Slice& slice) const {
    if (has_damage(slice, Damage::Kind::header)) return damaged("{}", not_macho());
    if (!has_damage(slice, Damage::Kind::commands)) return std::nullopt;
    if (profile_.validates_libraries() || !slice.layout.header.empty()) return damaged("{}", slice.layout.damage->text);
    return damaged("load commands exceed length of first segment{}", profile_.repeats_not_macho() ? not_macho() : "");
  }

  Objection check_platform(const macho::Slice& slice) const {
    if (suits_platform(config_, slice)) return std::nullopt;
    return rejected(Outcome::wrong_platform, "mach-o file ({}), but incompatible platform (have {}, need {})",
                    found_.path, profile_.quoted_name(profile_.platform_name(platform_of(slice).id)),
                    profile_.quoted_name(profile_.platform_name(config_.platform)));
  }

  Objection check_type(const macho::Slice& slice) const {
    const FileType type = slice.layout.file_type;
    const std::string path = profile_.printed_path(found_.path);
    if (!is_loadable_type(type)) {
      return rejected(Outcome::wrong_file_type, "unloadable mach-o file type {} '{}'", static_cast<std::uint32_t>(type),
                      path);
    }
    if (type == FileType::dylib || !found_.must_be_dylib) return std::nullopt;
    if (type == FileType::bundle) return rejected(Outcome::wrong_file_type, "cannot link against bundle '{}'", path);
    return rejected(Outcome::wrong_file_type, "cannot {} a main executable '{}'",
                    found_.as_dlopen ? "dlopen" : "link against", path);
  }

  /// Without validation, a file that is cut off fails when its signature is looked for, or else crashes the process.
  Objection check_content(const macho::Slice& slice) const {
    if (profile_.validates_libraries()) {
      if (Objection objection = validate_header(slice, image_.size, profile_)) return objection;
    }
    if (!slice.layout.damage) return std::nullopt;
    const bool is_signed =
        has_damage(slice, Damage::Kind::content) && macho::LinkEdit(slice.layout).signature.size != 0;
    return damaged("{}", is_signed ? invalid_signature_text(profile_, found_, slice) : slice.layout.damage->text);
  }

  const Config& config_;
  const Profile& profile_;
  const Found& found_;
  const macho::Image& image_;
};

Rejection old_complaint_about_format(const macho::Image& image) {
  constexpr std::uint64_t page_size = 4096;
  if (image.format == Format::fat && !image.slices.empty()) {
    return {Outcome::wrong_architecture, "no matching architecture in universal wrapper"};
  }
  if (image.size < page_size) return {image.is_macho() ? Outcome::damaged : Outcome::not_macho, "file too short"};
  if (image.damage) return damaged("{}", image.damage->text);
  if (image.is_macho()) return {Outcome::wrong_architecture, "mach-o, but wrong architecture"};
  std::string reason = "unknown file type, first eight bytes:";
  for (const char byte : image.first_bytes) reason += fmt::format(" 0x{:02X}", static_cast<unsigned char>(byte));
  return {Outcome::not_macho, reason};
}

/// See dyld-852.2 dyld2.cpp, loadPhase6 and checkandAddImage.
Judgement judge_for_old_loader(const Config& config, const Found& found) {
  constexpr std::uint64_t smallest_file = 4096;
  const macho::Image& image = found.file.image();
  const macho::Slice* slice = choose_library_slice(image, config.arch, config.profile);
  if (slice == nullptr) return refused(old_complaint_about_format(image));
  if (image.size < smallest_file) return refused(damaged("file too short"));
  const FileType type = slice->layout.file_type;
  if (!is_loadable_type(type)) return refused({Outcome::wrong_file_type, "mach-o, but wrong filetype"});
  if (!suits_platform(config, *slice))
    return refused({Outcome::wrong_platform, "mach-o, but not built for platform macOS"});

  const bool strict = config.program && platform_of(*config.program->slice).sdk >= Version::of(10, 15);
  if (Objection objection = validate_for_old_loader(*slice, found.path, strict)) return refused(*objection);
  if (found.must_be_dylib && type != FileType::dylib) return refused({Outcome::wrong_file_type, "not a dylib"});
  if (type == FileType::execute && (slice->layout.flags & mh_pie) == 0) {
    return refused({Outcome::wrong_file_type, "can't load a main executable"});
  }
  return concluded(*slice, refused_signature(config, found, *slice));
}

}  // namespace

Judgement judge_library(const Config& config, const Found& found) {
  if (const int error = found.file.error(); error != 0) {
    return refused(rejected(Outcome::unreadable, "open() failed with errno={}", mac_errno(error)));
  }
  Judgement judgement =
      config.profile.has_old_loader() ? judge_for_old_loader(config, found) : Judge(config, found).run();
  if (judgement.objection) return judgement;
  return concluded(*judgement.slice,
                   config.settings.reported.objection_to(found.real_path, found.file, *judgement.slice));
}

Judgement judge_program(const fs::Disk& disk, const Settings& settings, const ImageFile& file,
                        const std::string& real_path) {
  const macho::Image& image = file.image();
  if (file.error() != 0) return refused({Outcome::unreadable, "Permission denied"});
  if (!image.is_macho()) return refused({Outcome::not_macho, "Exec format error"});
  const macho::Slice* slice = choose_program_slice(image, settings.arch, settings.only_arch);
  if (image.damage && slice == nullptr) return refused(damaged("Malformed Mach-o file"));
  if (slice == nullptr) return refused({Outcome::wrong_architecture, "Bad CPU type in executable"});
  if (slice->layout.damage) return refused(damaged("Malformed Mach-o file"));
  if (slice->layout.file_type != FileType::execute) return refused({Outcome::wrong_file_type, "Exec format error"});

  const Profile profile(settings.macos);
  if (const std::uint32_t id = platform_of(*slice).id; id != platform_macos && id != platform_catalyst) {
    return refused(rejected(Outcome::wrong_platform, "built for {}", profile.platform_name(id)));
  }
  if (is_blocked_by_gatekeeper(disk, real_path, file, *slice)) {
    return concluded(*slice, Rejection{Outcome::quarantined, "Gatekeeper does not let it start"});
  }
  Objection objection =
      profile.validates_program() ? validate_header(*slice, slice->layout.size, profile) : std::nullopt;
  if (!objection) objection = settings.reported.objection_to(real_path, file, *slice);
  Judgement judgement = concluded(*slice, std::move(objection));
  judgement.by_dyld = true;
  return judgement;
}

int mac_errno(int error) {
  // The numbers that matter here are the same on Linux and macOS, but for these.
  if (error == ELOOP) return 62;
  return error == ENAMETOOLONG ? 63 : error;
}

}  // namespace rpathfix::dyld
