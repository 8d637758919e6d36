#include "base/folding.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <utf8proc.h>

#include "base/text.h"

namespace rpathfix::text {

std::string folded(std::string_view name) {
  if (std::ranges::all_of(name, is_ascii)) return lower(name);
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(mapped, std::free);
  return size < 0 ? lower(name) : std::string(mapped, mapped + size);
}

int compare_folded(std::string_view a, std::string_view b) {
  // Every listing is sorted with this, and nearly all names are ASCII, which needs no copy.
  const std::size_t shared = std::min(a.size(), b.size());
  for (std::size_t i = 0; i < shared; ++i) {
    if (!is_ascii(a[i]) || !is_ascii(b[i])) return folded(a.substr(i)).compare(folded(b.substr(i)));
    if (const int difference = lower(a[i]) - lower(b[i]); difference != 0) return difference;
  }
  if (a.size() == b.size()) return 0;
  return a.size() < b.size() ? -1 : 1;
}

}  // namespace rpathfix::text
