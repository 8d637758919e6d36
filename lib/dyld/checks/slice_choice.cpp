#include "dyld/checks/slice_choice.h"

#include <algorithm>
#include <initializer_list>

namespace rpathfix::dyld {
namespace {

const macho::Slice* best_slice(const macho::Image& image, std::initializer_list<std::string_view> grades) {
  for (const std::string_view arch : grades) {
    const auto found = std::ranges::find(image.slices, arch, &macho::Slice::arch);
    if (found != image.slices.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

const macho::Slice* choose_slice(const macho::Image& image, std::string_view arch) {
  if (arch.empty()) return best_slice(image, {"arm64", "x86_64", "arm64e", "x86_64h"});
  if (arch == "arm64") return best_slice(image, {"arm64", "arm64e"});
  if (arch == "x86_64h") return best_slice(image, {"x86_64h", "x86_64"});
  return best_slice(image, {arch});
}

const macho::Slice* choose_program_slice(const macho::Image& image, std::string_view arch, std::string_view only_arch) {
  const macho::Slice* preferred = arch.empty() ? choose_slice(image, only_arch) : nullptr;
  return preferred != nullptr ? preferred : choose_slice(image, arch);
}

const macho::Slice* choose_library_slice(const macho::Image& image, std::string_view arch, const Profile& profile) {
  if (arch != "arm64") return choose_slice(image, arch);
  return profile.arm64_takes_arm64e() ? best_slice(image, {"arm64e", "arm64"}) : best_slice(image, {"arm64"});
}

}  // namespace rpathfix::dyld
