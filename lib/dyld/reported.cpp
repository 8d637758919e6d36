#include "dyld/reported.h"

#include "dyld/checks/validation.h"

namespace rpathfix::dyld {

void Reported::add(const Reported& more) {
  missing.insert(more.missing.begin(), more.missing.end());
  without_fallbacks.insert(more.without_fallbacks.begin(), more.without_fallbacks.end());
  lacking.insert(more.lacking.begin(), more.lacking.end());
  refused_files.insert(more.refused_files.begin(), more.refused_files.end());
  refusals.insert(more.refusals.begin(), more.refusals.end());
}

Objection Reported::objection_to(const std::string& real_path, const ImageFile& file, const macho::Slice& slice) const {
  if (const auto known = refusals.find(slice.layout.header); known != refusals.end()) return known->second;
  return refused_files.contains(real_path) ? mendable_fault(file, slice) : std::nullopt;
}

Objection mendable_fault(const ImageFile& file, const macho::Slice& slice) {
  if (Objection fault = zero_fill_fault(slice)) return fault;
  if (const std::optional<std::string> rpath = first_duplicate_rpath(slice)) {
    return rejected(Outcome::duplicate_rpath, "duplicate LC_RPATH '{}'", *rpath);
  }
  if (file.verdict(slice).state == macho::Verdict::State::valid) return std::nullopt;
  return Rejection{Outcome::bad_signature, "code signature invalid"};
}

}  // namespace rpathfix::dyld
