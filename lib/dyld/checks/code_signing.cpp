#include "dyld/checks/code_signing.h"

#include "dyld/checks/platform.h"
#include "dyld/checks/quarantine.h"
#include "macho/linkedit.h"

namespace rpathfix::dyld {
namespace {

std::string not_valid_here(const Profile& profile, const Found& found, const macho::Slice& slice,
                           std::string_view kernel_text) {
  if (profile.has_old_loader()) {
    return fmt::format("code signature in ({}) not valid for use in process using Library Validation: {}", found.path,
                       kernel_text);
  }
  return fmt::format("code signature in <{}> '{}' not valid for use in process: {}", uuid_of(&slice), found.real_path,
                     kernel_text);
}

/// Why library validation refuses the signature; "" if it is Apple's or the team's.
std::string_view foreign_signer(const macho::Signature& signature, const std::string& team) {
  if (!signature.present) {
    return "mapped file has no cdhash, completely unsigned? Code has to be at least ad-hoc signed.";
  }
  if (!signature.has_identity && !team.empty()) {
    return "mapped file has no Team ID and is not a platform binary (signed with custom identity or adhoc?)";
  }
  if (signature.has_identity && (signature.team.empty() || signature.team == team)) return "";
  return "mapping process and mapped file (non-platform) have different Team IDs";
}

}  // namespace

std::string invalid_signature_text(const Profile& profile, const Found& found, const macho::Slice& slice) {
  constexpr int ebadexec = 85;
  if (profile.has_old_loader()) return fmt::format("code signature invalid for '{}'\n", found.path);
  const macho::Extent blob = macho::LinkEdit(slice.layout).signature;
  const std::string details =
      fmt::format("(errno={}) sliceOffset=0x{:08X}, codeBlobOffset=0x{:08X}, codeBlobSize=0x{:08X}", ebadexec,
                  slice.layout.offset, blob.offset, blob.size);
  if (profile.wording() != Wording::with_uuids) {
    return fmt::format("code signature invalid {} for '{}'", details, found.real_path);
  }
  return fmt::format("code signature invalid in <{}> '{}' {}", uuid_of(&slice), found.real_path, details);
}

Objection refused_signature(const Config& config, const Found& found, const macho::Slice& slice) {
  if (is_blocked_by_gatekeeper(config.disk, found.real_path, found.file, slice)) {
    return Rejection{Outcome::quarantined, not_valid_here(config.profile, found, slice, quarantine_refusal)};
  }
  const std::optional<std::string>& team = config.permissions.required_team;
  if (!config.enforces_signatures() && !(team && config.settings.check_signatures)) return std::nullopt;
  if (!team && config.settings.signed_by_client.contains(found.real_path)) return std::nullopt;
  const macho::Signature& signature = found.file.signature(slice);
  if (!signature.damage.empty()) {
    return Rejection{Outcome::bad_signature, invalid_signature_text(config.profile, found, slice)};
  }
  const bool must_be_signed = !signature.present && config.enforces_signatures();
  if (must_be_signed && config.profile.says_signature_is_missing()) {
    return rejected(Outcome::bad_signature, "missing code signature in <{}> '{}'", uuid_of(&slice), found.real_path);
  }
  std::string_view kernel_text = must_be_signed ? "Trying to load an unsigned library" : "";
  if (team) kernel_text = foreign_signer(signature, *team);
  if (kernel_text.empty()) return std::nullopt;
  // Signing ad hoc does not satisfy library validation, so that refusal is not the signature's fault.
  return Rejection{team ? Outcome::policy : Outcome::bad_signature,
                   not_valid_here(config.profile, found, slice, kernel_text)};
}

std::optional<std::string> fatal_signature(const Config& config, const LoadedImage& image) {
  if (image.file == nullptr || !config.enforces_signatures()) return std::nullopt;
  if (config.settings.signed_by_client.contains(image.path)) return std::nullopt;
  const macho::Verdict& verdict = image.file->verdict(*image.slice, config.settings.hashing_jobs);
  if (verdict.state == macho::Verdict::State::valid) return std::nullopt;
  return verdict.state == macho::Verdict::State::unsigned_code ? "it has no code signature" : verdict.detail;
}

}  // namespace rpathfix::dyld
