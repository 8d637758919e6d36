#pragma once

#include "journal/receipt.h"
#include "rpathfix/repair.h"

namespace rpathfix::api {

Repair repair_of(const journal::Receipt& receipt);

Change change_of(const journal::Receipt::Item& item);

}  // namespace rpathfix::api
