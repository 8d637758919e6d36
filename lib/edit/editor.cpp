#include "edit/editor.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/path.h"
#include "edit/fat.h"
#include "edit/header.h"
#include "edit/paths.h"
#include "edit/signer.h"
#include "edit/zero_fill.h"
#include "macho/layout.h"
#include "macho/signature.h"
#include "macho/super_blob.h"

namespace rpathfix::edit {
namespace {

macho::Layout read_sound_layout(const Source& file) {
  macho::Layout layout = macho::read_layout(file);
  if (layout.damage) fail(errc::malformed, "{}", layout.damage->text);
  if (layout.slices.empty()) fail(errc::malformed, "it is not a Mach-O file");
  for (const macho::SliceLayout& slice : layout.slices) {
    if (slice.damage) fail(errc::malformed, "{}", slice.damage->text);
    using enum macho::FileType;
    if (slice.file_type != execute && slice.file_type != dylib && slice.file_type != bundle) {
      fail(errc::malformed, "it is not a program, a dylib or a bundle");
    }
  }
  return layout;
}

SourcePtr finished_slice(const SourcePtr& file, const macho::SliceLayout& slice, LoadCommands commands,
                         const std::string& name, const std::function<bool()>& is_valid) {
  const bool needs_signature = is_arm64(slice) || macho::cs::find_area(slice);
  // A slice with nothing to mend keeps its signature, which may have a certificate.
  if (commands == commands_of(slice) && (!needs_signature || is_valid())) {
    return range_source(file, slice.offset, slice.size);
  }
  if (!needs_signature) return with_commands(file, slice, commands);
  return signed_with_commands(file, slice, std::move(commands), path::leaf(name));
}

}  // namespace

SourcePtr edited(const SourcePtr& file, const std::vector<Edit>& edits, const std::string& name,
                 const HasValidSignature& has_valid_signature) {
  try {
    const macho::Layout layout = read_sound_layout(*file);
    std::vector<LoadCommands> commands = edit_paths(layout.slices, edits);
    std::vector<SourcePtr> slices(commands.size());
    for (std::size_t i = 0; i < slices.size(); ++i) {
      if (std::ranges::count(edits, Edit::Kind::clear_zero_fill_offsets, &Edit::kind) > 0)
        clear_zero_fill_offsets(layout.slices[i], commands[i]);
      slices[i] = finished_slice(file, layout.slices[i], std::move(commands[i]), name, [&] {
        if (has_valid_signature) return has_valid_signature(i);
        return macho::verify_signature(*file, layout.slices[i]).state == macho::Verdict::State::valid;
      });
    }
    return layout.format == macho::Format::fat ? with_slices(file, layout, slices) : slices.front();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("cannot {} {}: {}", edits.empty() ? "sign" : "edit", name, error.what()));
  }
}

}  // namespace rpathfix::edit
