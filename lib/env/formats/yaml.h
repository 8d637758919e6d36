#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::env {

/// The first document of a YAML text, in UTF-8 or in UTF-16 with a byte-order mark.
class Yaml {
 public:
  /// Throws `malformed` or `limit`, with a message that goes on from the file's name.
  explicit Yaml(std::string_view text);

  /// What a top-level key is set to: the scalars of its list, or its one scalar. Nulls are left out.
  std::vector<std::string> strings(std::string_view key) const;
  /// The same for one entry of a top-level mapping.
  std::vector<std::string> strings(std::string_view key, std::string_view entry) const;
  /// For each entry of the mapping that some keys lead to, the scalars that `field` has in the items of its list.
  std::map<std::string, std::vector<std::string>> lists(const std::vector<std::string_view>& keys,
                                                        std::string_view field) const;

 private:
  struct Document;
  std::shared_ptr<Document> document_;
};

}  // namespace rpathfix::env
