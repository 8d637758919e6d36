// Edits that `fix` does not make. With the files here, they are the ones that repair has proved. From a text alone they
// are only those that nothing else in the file could make wrong.
#include "base/path.h"
#include "cure/sources/common.h"
#include "diagnose/text/path_shapes.h"
#include "scan/quirks.h"

namespace rpathfix::cure::sources {

void edits(const Finding& chief, Proof& proof) {
  using Kind = edit::Edit::Kind;
  if (proof.has_disk()) return proof.offer_proved_edits();
  const diagnose::Evidence& evidence = chief.evidence;
  const auto offer = [&](std::string purpose, const edit::Edit& change) {
    if (diagnose::is_whole_path(chief.path()))
      proof.offer({std::move(purpose), {installers::EditFiles{{chief.path()}, {change}}}});
  };
  if (evidence.outcome == dyld::Outcome::duplicate_rpath)
    offer("drop the duplicate", {.kind = Kind::drop_duplicate_rpaths});
  if (evidence.outcome == dyld::Outcome::zero_fill_offset)
    offer("clear the offset in this file, which nothing uses", {.kind = Kind::clear_zero_fill_offsets});
  if (evidence.lacks_rpath && !evidence.requester.empty() &&
      scan::has_quirk(evidence.library, scan::Quirk::same_in_system)) {
    offer("use the one that macOS has",
          {Kind::change_load_path, evidence.library, path::join("/usr/lib", path::leaf(evidence.library))});
  }
}

}  // namespace rpathfix::cure::sources
