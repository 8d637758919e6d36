#include "env/formats/yaml.h"

#include <cstddef>
#include <new>
#include <set>
#include <span>
#include <utility>

#include <yaml.h>

#include "base/fail.h"
#include "base/limits.h"
#include "env/formats/reading.h"

namespace rpathfix::env {
namespace {

class YamlParser {
 public:
  explicit YamlParser(std::string_view text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() { yaml_parser_delete(&parser_); }

  /// libyaml's time grows with the square of the depth of brackets, and of the number of anchors.
  void check_limits() {
    std::size_t anchors = 0;
    for (yaml_token_t token{}; yaml_parser_scan(&parser_, &token) != 0 && token.type != YAML_NO_TOKEN;) {
      anchors += token.type == YAML_ANCHOR_TOKEN ? 1 : 0;
      yaml_token_delete(&token);
      if (anchors > limits::yaml_anchors) fail(errc::limit, "has more than {} anchors", limits::yaml_anchors);
      if (std::cmp_greater(parser_.flow_level, limits::nesting_depth)) {
        fail(errc::limit, "nests more than {} levels deep", limits::nesting_depth);
      }
    }
  }

  void load(yaml_document_t& document) {
    if (yaml_parser_load(&parser_, &document) != 0) return;
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      fail(errc::malformed, "is not UTF-8 text (byte {}: {})", parser_.problem_offset + 1, parser_.problem);
    }
    fail(errc::malformed, "is not valid YAML (line {}: {})", parser_.problem_mark.line + 1, parser_.problem);
  }

 private:
  yaml_parser_t parser_{};
};

/// "" for a null, a list or a mapping.
std::string_view scalar_in(const yaml_node_t& node) {
  if (node.type != YAML_SCALAR_NODE) return {};
  const std::string_view text(reinterpret_cast<const char*>(node.data.scalar.value), node.data.scalar.length);
  const bool is_null =
      node.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && is_one_of(text, {"~", "null", "Null", "NULL"});
  return is_null ? "" : text;
}

}  // namespace

struct Yaml::Document {
  Document() = default;
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document() { yaml_document_delete(&nodes); }

  const yaml_node_t& node(int number) { return *yaml_document_get_node(&nodes, number); }

  /// The values that a key has in these nodes, of those that are mappings. Aliases can name one large node many times.
  std::vector<int> values_of(std::string_view key, const std::vector<int>& mappings) {
    std::vector<int> values;
    std::set<int> seen;
    for (const int number : mappings) {
      const yaml_node_t* mapping = yaml_document_get_node(&nodes, number);
      if (mapping == nullptr || mapping->type != YAML_MAPPING_NODE) continue;
      for (const yaml_node_pair_t& pair :
           std::span(mapping->data.mapping.pairs.start, mapping->data.mapping.pairs.top)) {
        if (scalar_in(node(pair.key)) == key && seen.insert(pair.value).second) values.push_back(pair.value);
      }
    }
    return values;
  }

  std::vector<std::string> scalars_in(const std::vector<int>& values) {
    std::vector<std::string> found;
    std::set<int> seen;
    for (const int& number : values) {
      const yaml_node_t& value = node(number);
      std::span<const int> items(&number, 1);
      if (value.type == YAML_SEQUENCE_NODE) items = {value.data.sequence.items.start, value.data.sequence.items.top};
      for (const int item : items) {
        const std::string_view text = scalar_in(node(item));
        if (!text.empty() && seen.insert(item).second) found.emplace_back(text);
      }
    }
    return found;
  }

  static constexpr int root = 1;
  yaml_document_t nodes{};
};

Yaml::Yaml(std::string_view text) : document_(std::make_shared<Document>()) {
  YamlParser(text).check_limits();
  YamlParser(text).load(document_->nodes);
}

std::vector<std::string> Yaml::strings(std::string_view key) const {
  return document_->scalars_in(document_->values_of(key, {Document::root}));
}

std::vector<std::string> Yaml::strings(std::string_view key, std::string_view entry) const {
  return document_->scalars_in(document_->values_of(entry, document_->values_of(key, {Document::root})));
}

std::map<std::string, std::vector<std::string>> Yaml::lists(const std::vector<std::string_view>& keys,
                                                            std::string_view field) const {
  std::vector<int> found = {Document::root};
  for (const std::string_view key : keys) found = document_->values_of(key, found);
  std::map<std::string, std::vector<std::string>> lists;
  if (found.empty() || document_->node(found.front()).type != YAML_MAPPING_NODE) return lists;
  const auto& pairs = document_->node(found.front()).data.mapping.pairs;
  std::set<int> seen;
  for (const yaml_node_pair_t& pair : std::span(pairs.start, pairs.top)) {
    const yaml_node_t& list = document_->node(pair.value);
    if (list.type != YAML_SEQUENCE_NODE || !seen.insert(pair.value).second) continue;
    const std::vector<int> items(list.data.sequence.items.start, list.data.sequence.items.top);
    lists.emplace(scalar_in(document_->node(pair.key)), document_->scalars_in(document_->values_of(field, items)));
  }
  return lists;
}

}  // namespace rpathfix::env
