// A record is nearly all lists of files: 5 MB for pandas and what it needs. A tree of those would cost more than the
// rest of a quick check. So the parser's events go straight into a FileList while it is inside such a list, and only
// the few other fields become a tree.
#include "env/records/record_parser.h"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <limits>
#include <memory>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "env/formats/json_options.h"
#include "env/records/record.h"

namespace rpathfix::env {
namespace {

/// An item of "paths", while it is read.
struct PathEntry {
  std::string path;
  std::string type;
  std::string sha256;
  std::string sha256_in_prefix;
  std::string placeholder;
  std::string mode;

  std::string* field(std::string_view key) {
    if (key == "_path") return &path;
    if (key == "path_type") return &type;
    if (key == "sha256") return &sha256;
    if (key == "sha256_in_prefix") return &sha256_in_prefix;
    if (key == "prefix_placeholder") return &placeholder;
    return key == "file_mode" ? &mode : nullptr;
  }

  void move_to(FileList& files) {
    using Type = RecordedFile::Type;
    const Type kind = type == "softlink" ? Type::link : type == "directory" ? Type::folder : Type::file;
    files.add({path, kind, sha256, sha256_in_prefix, placeholder,
               mode == "binary" ? RecordedFile::Mode::binary : RecordedFile::Mode::text});
    for (std::string* text : {&path, &type, &sha256, &sha256_in_prefix, &placeholder, &mode}) text->clear();
  }
};

/// Boost.JSON's handler. In the tree, a list of files is null.
class RecordHandler {
 public:
  using Code = boost::system::error_code;
  using Text = boost::json::string_view;
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  explicit RecordHandler(std::size_t json_size) {
    for (FileList* list : {&names_, &entries_}) list->reserve(json_size / 2);
  }

  boost::json::value tree() { return tree_.release(); }
  const FileList& names() const { return names_; }
  FileList& entries() { return entries_; }

  bool on_document_begin(Code& /*code*/) {
    return always([&] { tree_.reset(); });
  }
  bool on_object_begin(Code& /*code*/) { return open(); }
  bool on_array_begin(Code& /*code*/) { return open(); }
  bool on_object_end(std::size_t size, Code& /*code*/) {
    if (list_ == List::entries && depth_ == list_depth_ + 2) entry_.move_to(entries_);
    --depth_;
    return end_value([&] { tree_.push_object(size); });
  }
  bool on_array_end(std::size_t size, Code& /*code*/) {
    --depth_;
    return end_value([&] { tree_.push_array(size); });
  }

  bool on_key_part(Text part, std::size_t /*total*/, Code& /*code*/) {
    return always([&] { parts_ += part; });
  }
  bool on_key(Text last, std::size_t /*total*/, Code& /*code*/) {
    const std::string_view key = whole(last);
    if (list_ != List::none) {
      field_ = list_ == List::entries && depth_ == list_depth_ + 2 ? entry_.field(key) : nullptr;
      return true;
    }
    tree_.push_key(key);
    if (depth_ == 1) is_in_paths_data_ = key == "paths_data";
    if (key == "files" && depth_ == 1) list_ = List::names;
    if (key == "paths" && depth_ == (is_in_paths_data_ ? 2 : 1)) list_ = List::entries;
    list_depth_ = depth_;
    return true;
  }

  bool on_string_part(Text part, std::size_t /*total*/, Code& /*code*/) {
    return always([&] { parts_ += part; });
  }
  bool on_string(Text last, std::size_t /*total*/, Code& /*code*/) {
    const std::string_view text = whole(last);
    if (field_ != nullptr) *field_ = text;
    if (list_ == List::names && depth_ == list_depth_ + 1) names_.add({text});
    return end_value([&] { tree_.push_string(text); });
  }

  bool on_int64(std::int64_t number, Text /*text*/, Code& /*code*/) {
    return end_value([&] { tree_.push_int64(number); });
  }
  bool on_uint64(std::uint64_t number, Text /*text*/, Code& /*code*/) {
    return end_value([&] { tree_.push_uint64(number); });
  }
  bool on_double(double number, Text /*text*/, Code& /*code*/) {
    return end_value([&] { tree_.push_double(number); });
  }
  bool on_bool(bool truth, Code& /*code*/) {
    return end_value([&] { tree_.push_bool(truth); });
  }
  bool on_null(Code& /*code*/) {
    return end_value([&] { tree_.push_null(); });
  }

  static bool on_document_end(Code& /*code*/) { return true; }
  static bool on_number_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment_part(Text /*part*/, Code& /*code*/) { return true; }
  static bool on_comment(Text /*last*/, Code& /*code*/) { return true; }

 private:
  enum class List : std::uint8_t { none, names, entries };

  template <typename Work>
  static bool always(const Work& work) {
    work();
    return true;
  }

  bool open() {
    ++depth_;
    field_ = nullptr;
    return true;
  }

  template <typename Push>
  bool end_value(const Push& push) {
    field_ = nullptr;
    if (list_ == List::none) {
      push();
    } else if (depth_ == list_depth_) {
      list_ = List::none;
      tree_.push_null();
    }
    return true;
  }

  /// A text with an escape comes in parts.
  std::string_view whole(Text last) {
    if (parts_.empty()) return {last.data(), last.size()};
    joined_ = std::exchange(parts_, {}).append(last);
    return joined_;
  }

  boost::json::value_stack tree_;
  FileList names_;
  FileList entries_;
  int depth_ = 0;
  bool is_in_paths_data_ = false;
  List list_ = List::none;
  int list_depth_ = 0;  ///< Of the object that has the list.
  PathEntry entry_;
  std::string* field_ = nullptr;  ///< Takes the next value, if that is a string.
  std::string parts_;
  std::string joined_;
};

/// An old record has `files` alone. And for a noarch package, conda's `paths_data` keeps the package's own paths.
FileList merged(FileList entries, const FileList& names) {
  std::size_t same = 0;
  while (same < std::min(names.size(), entries.size()) && names.path(same) == entries.path(same)) ++same;
  if (same == names.size()) return entries;

  std::vector<ListedFile> files;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t i = 0; i < entries.size(); ++i) positions.emplace(files.emplace_back(entries[i]).path, i);
  for (std::size_t i = same; i < names.size(); ++i) {
    if (positions.contains(names.path(i))) continue;
    const auto unmoved = positions.find(noarch_path(names.path(i)));
    if (unmoved != positions.end() && unmoved->second < entries.size()) {
      const std::size_t position = positions.extract(unmoved).mapped();
      files[position].path = names.path(i);
    } else {
      files.push_back({names.path(i)});
    }
    positions.emplace(names.path(i), entries.size());
  }
  FileList all;
  for (const ListedFile& file : files) all.add(file);
  return all;
}

}  // namespace

ParsedRecord parse_record(std::string_view json) { return parse_record(*memory_source(std::string(json))); }

ParsedRecord parse_record(const Source& json) {
  if (json.size() > limits::record_bytes)
    fail(errc::limit, "it is larger than the limit of {} bytes", limits::record_bytes);
  boost::json::basic_parser<RecordHandler> parser(json_options(), json.size());
  // Fresh memory for the whole text would cost as much as parsing it.
  std::string piece(std::min<std::size_t>(json.size(), 64 << 10), '\0');
  boost::system::error_code error;
  for (std::uint64_t done = 0; done < json.size() && !error; done += piece.size()) {
    piece.resize(std::min<std::size_t>(piece.size(), json.size() - done));
    json.read_into(done, piece);
    const std::size_t used = parser.done() ? 0 : parser.write_some(true, piece.data(), piece.size(), error);
    if (!error && !text::trim(std::string_view(piece).substr(used)).empty()) error = boost::json::error::extra_data;
  }
  if (!error && !parser.done()) parser.write_some(false, "", 0, error);
  fail_if_invalid(error);
  RecordHandler& handler = parser.handler();
  return {Json(std::make_shared<boost::json::value>(handler.tree())),
          merged(std::move(handler.entries()), handler.names())};
}

}  // namespace rpathfix::env
