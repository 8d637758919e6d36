#include "support/archive_writer.h"

#include <memory>
#include <stdexcept>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/run.h"
#include "support/scratch.h"

namespace rpathfix::test {
namespace {

la_ssize_t append_to_string(archive* /*archive*/, void* bytes, const void* more, std::size_t size) {
  static_cast<std::string*>(bytes)->append(static_cast<const char*>(more), size);
  return static_cast<la_ssize_t>(size);
}

void write_member(archive* writer, const Member& member) {
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), member.name.c_str());
  archive_entry_set_mode(entry.get(), (member.type == Member::Type::link ? AE_IFLNK : AE_IFREG) | 0755);
  if (member.type == Member::Type::link) archive_entry_set_symlink(entry.get(), member.content.c_str());
  if (member.type == Member::Type::hard_link) archive_entry_set_hardlink(entry.get(), member.content.c_str());
  const std::size_t size = member.type == Member::Type::file ? member.content.size() : 0;
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  if (archive_write_header(writer, entry.get()) < ARCHIVE_WARN) throw std::runtime_error(archive_error_string(writer));
  archive_write_data(writer, member.content.data(), size);
}

}  // namespace

std::string checksum_of(const std::string& kind, const std::string& bytes) {
  const Scratch folder;
  const std::string line = output_of({"cmake", "-E", kind + "sum", folder.at(folder.write("/file", bytes))});
  return line.substr(0, line.find(' '));
}

std::string packed(const MemberList& members, Packing packing) {
  std::string bytes;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const bool is_zip = packing == Packing::zip_stored || packing == Packing::zip_deflated;
  (is_zip ? archive_write_set_format_zip : archive_write_set_format_gnutar)(writer.get());
  if (packing == Packing::zip_stored) archive_write_zip_set_compression_store(writer.get());
  if (packing == Packing::tar_bz2) archive_write_add_filter_bzip2(writer.get());
  if (packing == Packing::tar_zst) archive_write_add_filter_zstd(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  archive_write_open(writer.get(), &bytes, nullptr, append_to_string, nullptr);
  for (const Member& member : members) write_member(writer.get(), member);
  archive_write_close(writer.get());
  return bytes;
}

MemberList info_for(const MemberList& files, const About& about) {
  std::vector<std::string> entries;
  for (const Member& file : files) {
    const bool has_placeholder =
        !about.placeholder.empty() && file.content.find(about.placeholder) != std::string::npos;
    entries.push_back(fmt::format(
        R"({{"_path": "{}", "path_type": "{}"{}{}}})", file.name,
        file.type == Member::Type::link ? "softlink" : "hardlink",
        about.has_hashes ? fmt::format(R"(, "sha256": "{}", "size_in_bytes": {})", checksum_of("sha256", file.content),
                                       file.content.size())
                         : "",
        has_placeholder ? fmt::format(R"(, "file_mode": "binary", "prefix_placeholder": "{}")", about.placeholder)
                        : ""));
  }
  return {{"info/index.json",
           fmt::format(R"({{"name": "{}", "version": "{}", "build": "0", "subdir": "{}", "depends": {}}})", about.name,
                       about.version, about.subdir, about.depends)},
          {"info/paths.json", fmt::format(R"({{"paths": [{}], "paths_version": 1}})", fmt::join(entries, ", "))}};
}

std::string dot_conda(const MemberList& files, const About& about) {
  return packed({{"metadata.json", R"({"conda_pkg_format_version": 2})"},
                 {"pkg-" + about.name + "-1.0-0.tar.zst", packed(files, Packing::tar_zst)},
                 {"info-" + about.name + "-1.0-0.tar.zst", packed(info_for(files, about), Packing::tar_zst)}},
                Packing::zip_stored);
}

std::string tar_bz2(const MemberList& files, const About& about) {
  MemberList all = info_for(files, about);
  all.insert(all.end(), files.begin(), files.end());
  return packed(all, Packing::tar_bz2);
}

std::string wheel(MemberList files, const About& about) {
  std::string metadata = fmt::format("Name: {}\nVersion: 1.0\n", about.name);
  for (const std::string& name : about.depends) metadata += fmt::format("Requires-Dist: {}\n", name);
  files.push_back({about.name + "-1.0.dist-info/METADATA", metadata});
  files.push_back({about.name + "-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: cp39-cp39-" + about.subdir + "\n"});
  return packed(files, Packing::zip_deflated);
}

}  // namespace rpathfix::test
