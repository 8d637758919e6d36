#include "scan/relocation.h"

#include "base/path.h"
#include "base/text.h"

namespace rpathfix::scan {

std::string stale_prefix_in(const ActivatedEnv& env, const std::string& image, std::string_view path) {
  if (!path::is_absolute(path)) return {};
  if (std::string placeholder = placeholder_in(path); !placeholder.empty()) return placeholder;
  const env::Environment& home = env.home_of(image);
  const std::string normal = path::normalize(path);
  for (const std::string& former : home.former_prefixes().folders) {
    // An environment may have moved into a folder of its old self.
    const bool is_present = path::is_within(home.prefix(), former) && path::is_within(normal, home.prefix());
    if (path::is_within(normal, former) && !is_present) return former;
  }
  return {};
}

std::string relocated(const ActivatedEnv& env, const std::string& image, std::string_view path) {
  const std::string old = path::normalize(stale_prefix_in(env, image, path));
  const std::string normal = path::normalize(path);
  if (!path::is_absolute(old) || !path::is_within(normal, old)) return {};
  return env.home_of(image).prefix() + normal.substr(old.size());
}

bool is_placeholder(std::string_view folder) {
  return text::contains(folder, "placehold_pl") || text::contains(folder, "_h_env_placehold") ||
         folder == "anaconda1anaconda2anaconda3";
}

std::string placeholder_in(std::string_view path) {
  for (const std::string_view folder : path::components(path)) {
    if (is_placeholder(folder)) return std::string(path.substr(0, folder.data() - path.data() + folder.size()));
  }
  return {};
}

bool is_bare(std::string_view load_path) {
  return !path::is_absolute(load_path) && !load_path.starts_with('@') && !load_path.starts_with(".../");
}

std::string from_loader(std::string_view path, std::string_view image) {
  const std::string way = path::relative(path, path::parent(image));
  return way.empty() ? "@loader_path" : "@loader_path/" + way;
}

}  // namespace rpathfix::scan
