#include "journal/layout.h"

#include <algorithm>

#include "base/fail.h"
#include "base/limits.h"
#include "env/places/set_aside.h"

namespace rpathfix::journal {
namespace {

/// A journal stays where it began, even if conda has since made the prefix an environment.
std::string journal_root(const Prefix& prefix) {
  const bool in_conda_meta =
      prefix.has("conda-meta/rpathfix") || (prefix.has("conda-meta") && !prefix.has(".rpathfix"));
  return in_conda_meta ? "conda-meta/rpathfix" : ".rpathfix";
}

}  // namespace

JournalLayout::JournalLayout(const Prefix& prefix) : prefix_(prefix), root_(journal_root(prefix)) {}

std::string JournalLayout::folder(State state, RepairId id) const {
  return state == State::interrupted ? pending() : fmt::format("{}/{}", state_folder(state), id);
}

std::vector<RepairId> JournalLayout::ids(State state) const {
  std::vector<RepairId> ids;
  for (const std::string& name : prefix_.names(state_folder(state))) {
    if (const std::optional<RepairId> id = parse_id(name)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

RepairId JournalLayout::next_id() const {
  RepairId highest = 0;
  for (const State state : {State::applied, State::undone}) {
    for (const RepairId id : ids(state)) highest = std::max(highest, id);
  }
  return highest + 1;
}

std::string JournalLayout::text_of(const std::string& file) const {
  const std::string name = name_of_journal(file);
  if (prefix_.lstat(file).value.type != fs::FileType::regular) {
    fail(errc::malformed, "{} is missing, out of reach or not a regular file", name);
  }
  const SourcePtr json = prefix_.open(file);
  if (json->size() > limits::record_bytes) {
    fail(errc::limit, "{} is larger than the limit of {} bytes", name, limits::record_bytes);
  }
  return json->read(0, json->size());
}

ClientRecord JournalLayout::read_client() const {
  const std::string file = client_record_in(client());
  return parse_client_record(text_of(file), name_of_journal(file));
}

Record JournalLayout::read(State state, RepairId id) const {
  const std::string file = record_in(folder(state, id));
  const std::string name = name_of_journal(file);
  Record record = parse_record(text_of(file), name);
  if (state != State::interrupted && record.id != id) {
    fail(errc::malformed, "{} is damaged: it belongs to repair {}", name, record.id);
  }
  return record;
}

Receipt receipt_for(const Prefix& prefix, const Record& record, Receipt::State state) {
  Receipt receipt{.id = std::to_string(record.id), .prefix = prefix.path(), .time = record.time, .state = state};
  for (const Record::Entry& change : record.changes) {
    // Format 2 gives a time to all but an edit, and format 1 to nothing.
    const bool is_edit = record.mtime && !change.after.mtime;
    receipt.changes.push_back({prefix.at(change.path), change.description, kind_of(change.after, is_edit)});
  }
  return receipt;
}

Receipt receipt_for(const Prefix& prefix, const ClientRecord& record, Receipt::State state) {
  Receipt receipt{.id = std::to_string(record.id), .prefix = prefix.path(), .time = record.time, .state = state};
  for (const std::string& folder : record.folders) {
    receipt.changes.push_back({folder, "set this damaged package aside", Receipt::Item::Kind::package});
  }
  if (record.stands_in_for_python) {
    receipt.changes.push_back({prefix.at("bin/python"),
                               fmt::format("point it at {} while the client works", env::python_stand_in),
                               Receipt::Item::Kind::link});
  }
  return receipt;
}

}  // namespace rpathfix::journal
