#include "env/records/wheel.h"

#include <cstdint>
#include <utility>

#include "base/digest.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

/// "sha256=" and unpadded URL-safe base64, as hexadecimal; "" for anything else.
std::string wheel_hash_as_hex(std::string_view field) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  constexpr std::string_view label = "sha256=";
  if (!field.starts_with(label)) return {};
  field.remove_prefix(label.size());

  std::string bytes;
  std::uint32_t pending = 0;
  unsigned bits = 0;
  for (const char c : field.substr(0, field.find('='))) {
    const std::size_t digit = alphabet.find(c);
    if (digit == std::string_view::npos) return {};
    pending = (pending << 6 | static_cast<std::uint32_t>(digit)) & 0xFFFF;
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(pending >> bits);
  }
  return bytes.size() == 32 ? to_hex(bytes) : std::string();
}

constexpr std::size_t record_columns = 3;  // path, hash, size

std::vector<std::string> csv_fields(std::string_view line) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  char previous = 0;
  for (const char c : line) {
    if (c == '"') {
      if (!quoted && previous == '"') fields.back() += c;
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      if (fields.size() == record_columns) break;
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
    previous = c;
  }
  return fields;
}

/// Programs are listed as ../../../bin/NAME, so containment is judged from the prefix. It is "" for a path outside.
std::string listed_path_in_prefix(std::string_view listed, std::string_view folder, std::string_view prefix) {
  if (listed.empty()) return {};
  const std::string whole =
      path::normalize(path::is_absolute(listed) ? std::string(listed) : path::join(folder, listed));
  const std::string_view relative = path::below(whole, prefix).value_or("");
  return path::is_contained(relative) ? std::string(relative) : std::string();
}

}  // namespace

Package package_in_dist_info(const std::string& folder, std::string_view metadata, std::string_view installer) {
  const std::string_view leaf = path::leaf(folder);
  const std::vector<std::string_view> parts = text::split(leaf.substr(0, leaf.rfind('.')), '-');
  Package package{.name = std::string(parts.front()),
                  .version = std::string(parts.size() > 1 ? parts[1] : ""),
                  .channel = "pypi",
                  .installer = installer.starts_with("uv-pixi") ? Installer::pixi
                               : installer.starts_with("uv")    ? Installer::uv
                                                                : Installer::pip,
                  .record = folder};

  for (const std::string_view line : LinesOf(metadata)) {
    if (line.empty() || line == "\r") break;  // The description follows.
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string key = text::lower(line.substr(0, colon));
    const std::string_view value = text::trim(line.substr(colon + 1));
    if (value.empty()) continue;
    if (key == "name") package.name = value;
    if (key == "version") package.version = value;
    const std::size_t marker = value.find(';');
    const bool optional = marker != std::string_view::npos && text::contains(value.substr(marker), "extra");
    if (key == "requires-dist" && !optional) {
      package.specs.emplace_back(value);
      package.depends.push_back(name_in_spec(value));
    }
  }
  return package;
}

std::vector<RecordedFile> files_in_wheel_record(std::string_view record, std::string_view site_packages,
                                                std::string_view prefix) {
  std::vector<RecordedFile> files;
  for (const std::string_view line : LinesOf(record)) {
    std::vector<std::string> fields = csv_fields(text::trim(line));
    fields.resize(record_columns);
    RecordedFile file{.path = listed_path_in_prefix(fields[0], site_packages, prefix),
                      .sha256 = wheel_hash_as_hex(fields[1])};
    if (file.path.empty()) continue;
    files.push_back(std::move(file));
  }
  return files;
}

std::string wheel_record_of(const std::vector<RecordedFile>& files) {
  std::string record;
  for (const RecordedFile& file : files)
    record += "\"../../../" + text::replace_all(file.path, "\"", "\"\"") + "\",,\n";
  return record;
}

std::vector<RecordedFile> files_in_egg_list(std::string_view list, std::string_view egg_info, std::string_view prefix) {
  std::vector<RecordedFile> files;
  for (const std::string_view line : LinesOf(list)) {
    std::string path = listed_path_in_prefix(text::trim(line), egg_info, prefix);
    if (!path.empty()) files.push_back({.path = std::move(path)});
  }
  return files;
}

}  // namespace rpathfix::env
