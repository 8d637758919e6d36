#include "journal/receipt.h"

namespace rpathfix::journal {

const char* name_of(Receipt::State state) {
  if (state == Receipt::State::applied) return "applied";
  return state == Receipt::State::undone ? "undone" : "interrupted";
}

const char* name_of(Receipt::Item::Kind kind) {
  if (kind == Receipt::Item::Kind::link) return "link";
  if (kind == Receipt::Item::Kind::package) return "package";
  return kind == Receipt::Item::Kind::edit ? "edit" : "file";
}

}  // namespace rpathfix::journal
