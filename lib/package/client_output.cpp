// The parser is tried at each brace that may start an object. Among the objects that it finds, the answer is the last
// that has the keys of a plan or of a failure. Failing that, it is one that tells of success, or else the longest.

#include "package/client_output.h"

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/text.h"

namespace rpathfix::package {
namespace {

/// The first brace before a key, a closing brace or the end; or else the size of the text.
std::size_t start_of_object(std::string_view text) {
  for (std::size_t brace = text.find('{'); brace != std::string_view::npos; brace = text.find('{', brace + 1)) {
    const std::size_t next = text.find_first_not_of(" \t\r\n", brace + 1);
    if (next == std::string_view::npos || text[next] == '"' || text[next] == '}') return brace;
  }
  return text.size();
}

bool is_plan_or_failure(const env::Json& object) {
  return object["actions"].is_object() || !object["actions"].items().empty() || object["environment"].is_object() ||
         object["success"].is_false() || !object["exception_name"].string().empty() ||
         !object["solver_problems"].items().empty();
}

enum class Likeness : std::uint8_t { none, success, plan_or_failure };

/// How likely an object is to be the answer.
struct Rank {
  Likeness likeness = Likeness::none;
  std::size_t size = 0;

  auto operator<=>(const Rank&) const = default;
};

Rank rank_of(const env::Json& object, std::size_t size) {
  if (is_plan_or_failure(object)) return {Likeness::plan_or_failure, 0};
  return {object["success"].is_true() ? Likeness::success : Likeness::none, size};
}

std::vector<std::string> logged_at(const env::Json& answer, std::string_view level) {
  std::vector<std::string> messages;
  for (const env::Json& entry : answer["log_history"].items()) {
    if (entry["level"].string() == level) messages.push_back(entry["message"].string());
  }
  return messages;
}

/// Only what is meant for people: conda's other fields hold the headers of its request, password and all.
std::string complaint_in_answer(const env::Json& answer) {
  std::vector<std::string> reasons = answer["solver_problems"].strings();
  if (!reasons.empty()) {
    // mamba's problems may be as bare as "unsupported request". Its log names the package.
    std::vector<std::string> lines = logged_at(answer, "error");
    lines.push_back(text::join(reasons, "; "));
    return text::join(lines, "\n");
  }
  const std::string exception = answer["exception_name"].string();
  if (exception.empty() && answer["success"].is_true()) return {};
  reasons = logged_at(answer, "critical");
  for (const env::Json& entry : answer["errors"].items()) reasons.push_back(entry["error"].string());
  reasons.erase(std::ranges::unique(reasons).begin(), reasons.end());
  if (!reasons.empty()) return text::join(reasons, "\n");
  if (exception.empty() && !answer["success"].is_false()) return {};
  const std::string message = answer["message"].string();
  if (!message.empty() || !exception.empty()) return message.empty() ? exception : message;
  return text::join(logged_at(answer, "error"), "\n");
}

}  // namespace

ClientOutput::ClientOutput(std::string_view text) {
  // A try that fails may have read to the end of the text. No client comes near either number.
  constexpr std::size_t most_broken = 64;
  constexpr std::size_t most_objects = 200'000;
  std::size_t broken = 0;
  std::size_t objects = 0;
  Rank best;
  while (!text.empty() && broken < most_broken && objects < most_objects) {
    const std::size_t start = start_of_object(text);
    words_ += text.substr(0, start);
    text.remove_prefix(start);
    const std::size_t size_before = text.size();
    if (env::Json object = env::Json::take_object(text); object.is_object()) {
      ++objects;
      const Rank rank = rank_of(object, size_before - text.size());
      if (rank < best) continue;
      best = rank;
      answer_ = std::move(object);
    } else if (!text.empty()) {
      ++broken;
      words_ += '{';
      text.remove_prefix(1);
    }
  }
  // conda ends each report of progress with a zero byte.
  std::erase(words_, '\0');
  has_broken_object_ = (broken > 0 || !text.empty()) && best.likeness != Likeness::plan_or_failure;
  // What was found may then be a part of it.
  if (has_broken_object_ && best.likeness == Likeness::none) answer_ = {};
}

bool ClientOutput::tells_of_failure() const {
  return answer_["success"].is_false() || !complaint_in_answer(answer_).empty();
}

std::string ClientOutput::complaint() const {
  if (std::string complaint = complaint_in_answer(answer_); !complaint.empty()) return complaint;
  // mamba 1 prints its reason as text, beside the JSON. Broken JSON is never shown, since it may hold a password.
  return std::string(text::trim(std::string_view(words_).substr(0, words_.find('{'))));
}

}  // namespace rpathfix::package
