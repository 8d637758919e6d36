#include "env/settings/shell.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "env/formats/reading.h"

namespace rpathfix::env::shell {
namespace {

/// Far longer than any search path. Without a bound, each X=$X$X would double the memory in use.
constexpr std::size_t longest_value = 32768;

/// The length of the word that `text` starts with. Quotes and substitutions may hold anything.
std::size_t word_length(std::string_view text) {
  std::string closers;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const char closer = closers.empty() ? '\0' : closers.back();
    const char previous = at == 0 ? '\0' : text[at - 1];
    if (!closers.empty() && c == closer) {
      closers.pop_back();
    } else if (closer == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (c == '"' || c == '`' || (c == '\'' && closer != '"')) {
      closers += c;
    } else if (c == '(' && (previous == '$' || closer == ')' || (previous == '=' && closers.empty()))) {
      closers += ')';
    } else if (c == '{' && previous == '$') {
      closers += '}';
    } else if (closers.empty() && text::contains(" \t\r\n;&|()<>", {&c, 1})) {
      break;
    }
  }
  return std::min(at, text.size());
}

class Parser {
 public:
  explicit Parser(std::string_view script) : rest_(script) {}

  std::vector<Command> parse() && {
    while (!rest_.empty()) step();
    end_command();
    return std::move(commands_);
  }

 private:
  enum class Scope : std::uint8_t { branch, function, subshell };

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<std::size_t>(std::ranges::count(taken, '\n'));
    return taken;
  }

  void step() {
    if (rest_.starts_with('#')) {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("\\\n")) {
      take(2);
    } else if (rest_.starts_with("&&") || rest_.starts_with("||")) {
      take(2);
      end_command();
      chained_ = true;
    } else if (rest_.starts_with('<') || rest_.starts_with('>')) {
      skip_redirection();
    } else if (const std::size_t length = word_length(rest_); length > 0) {
      if (current_.words.empty()) current_.line = line_;
      add_word(take(length));
    } else {
      punctuation(take(1).front());
    }
  }

  void punctuation(char c) {
    if (c == ' ' || c == '\t' || c == '\r') return;
    end_command();
    if (c == '(') open(Scope::subshell);
    // A pattern of `case` has a closing parenthesis alone.
    if (c == ')' && !scopes_.empty() && scopes_.back() == Scope::subshell) close();
    if (c == '|') chained_ = true;
    if (c == '\n') skip_here_document();
  }

  void skip_redirection() {
    const std::string_view sign = take(rest_.find_first_not_of("<>&-"));
    if (sign.ends_with("&-")) return;
    take(rest_.find_first_not_of(" \t"));
    const std::string_view target = take(word_length(rest_));
    if (sign == "<<" || sign == "<<-") here_document_end_ = unquote(target.substr(target.starts_with('\\') ? 1 : 0));
  }

  void skip_here_document() {
    while (!here_document_end_.empty() && !rest_.empty()) {
      if (text::trim(take(rest_.find('\n'))) == here_document_end_) here_document_end_ = {};
      take(1);
    }
  }

  void add_word(std::string_view word) {
    if (word == "{" && (current_.words.empty() || current_.words.front() == "function")) {
      // A group after && or || is a branch. Any other is nearly always the body of a function.
      current_.words.clear();
      open(std::exchange(chained_, false) ? Scope::branch : Scope::function);
    } else if (!current_.words.empty()) {
      current_.words.push_back(word);
    } else if (is_one_of(word, {"fi", "esac", "done", "}"})) {
      close();
    } else if (!is_one_of(word, {"then", "else", "elif", "do"})) {
      if (is_one_of(word, {"if", "case", "for", "while", "until", "select"})) open(Scope::branch);
      current_.words.push_back(word);
    }
  }

  void open(Scope scope) {
    scopes_.push_back(scope);
    if (scope != Scope::branch) ++inner_shells_;
  }

  void close() {
    if (scopes_.empty()) return;
    if (scopes_.back() != Scope::branch) --inner_shells_;
    scopes_.pop_back();
  }

  void end_command() {
    if (current_.words.empty()) return;
    current_.conditional = std::exchange(chained_, false) || !scopes_.empty() || may_have_returned_;
    if (inner_shells_ == 0 && is_one_of(current_.words.front(), {"return", "exit"})) may_have_returned_ = true;
    commands_.push_back(std::exchange(current_, {}));
  }

  std::string_view rest_;
  std::size_t line_ = 1;
  Command current_;
  std::vector<Command> commands_;
  std::vector<Scope> scopes_;
  std::size_t inner_shells_ = 0;  ///< Open functions and subshells, where `return` does not end the script.
  std::string_view here_document_end_;
  bool chained_ = false;
  bool may_have_returned_ = false;
};

class Expander {
 public:
  Expander(std::string_view word, const Variables& variables) : rest_(word), variables_(variables) {}

  std::optional<std::string> expand() && {
    while (!rest_.empty()) {
      if (!step() || value_.size() > longest_value) return std::nullopt;
    }
    return std::move(value_);
  }

 private:
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(std::string_view sign) { return rest_.starts_with(sign) && !take(sign.size()).empty(); }

  bool step() {
    const char c = take(1).front();
    if (c == '`') return false;
    if (c == '$') return parameter();
    if (c == '~' && !quoted_ && (value_.empty() || value_.back() == ':')) return insert("HOME");
    if (c == '"') {
      quoted_ = !quoted_;
    } else if (c == '\'' && !quoted_) {
      value_ += take(rest_.find('\''));
      take(1);
    } else if (c == '\\' && (!quoted_ || rest_.substr(0, 1).find_first_of("$`\"\\\n") == 0)) {
      if (!skip("\n")) value_ += take(1);
    } else if (c == '}' && open_braces_ > 0) {
      --open_braces_;
    } else {
      value_ += c;
    }
    return true;
  }

  bool parameter() {
    const bool braced = skip("{");
    const std::string_view name = take(leading_name(rest_).size());
    if (name.empty()) return false;
    if (!braced || skip("}")) return insert(name);

    const auto found = variables_.find(name);
    const bool empty_is_unset = skip(":");
    const bool set = found != variables_.end() && !(empty_is_unset && found->second.empty());
    const bool is_default = skip("-");
    if (!is_default && !skip("+")) return false;
    if (set != is_default) {
      ++open_braces_;  // The word is used, so it is expanded as it comes.
      return true;
    }
    if (set) value_ += found->second;
    for (std::size_t depth = 1; depth > 0 && !rest_.empty();) {
      const char c = take(1).front();
      if (c == '{') ++depth;
      if (c == '}') --depth;
    }
    return true;
  }

  bool insert(std::string_view name) {
    const auto found = variables_.find(name);
    if (found != variables_.end()) value_ += found->second;
    return found != variables_.end();
  }

  std::string_view rest_;
  const Variables& variables_;
  std::string value_;
  std::size_t open_braces_ = 0;
  bool quoted_ = false;
};

}  // namespace

std::vector<Command> commands(std::string_view script) { return Parser(script).parse(); }

std::optional<std::string> expand(std::string_view word, const Variables& variables) {
  return Expander(word, variables).expand();
}

std::string_view leading_name(std::string_view text) {
  const auto in_name = [](char c) {
    return c == '_' || text::is_digit(c) || (text::lower(c) >= 'a' && text::lower(c) <= 'z');
  };
  if (!text.empty() && text::is_digit(text.front())) return {};
  return text.substr(0, std::ranges::find_if_not(text, in_name) - text.begin());
}

}  // namespace rpathfix::env::shell
