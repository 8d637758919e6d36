#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "manuals.h"
#include "usage.h"

namespace rpathfix::cli {
namespace {

constexpr std::string_view zsh_script = R"zsh(#compdef rpathfix
# Made from tools/rpathfix/usage.cpp by tools/manuals/zsh.cpp. Edit those.

_rpathfix_names() {{
  local -a names=(${{(f)"$(rpathfix envs 2>/dev/null | sed -n 's|  */.*||p')"}})
  _wanted names expl environment compadd -a names
}}

_rpathfix_rules() {{
  local -a rules=(${{(f)"$(rpathfix rules 2>/dev/null | sed -n 's|^  \([^ ]*\)  *|\1:|p')"}})
  _describe rule rules
}}

_rpathfix_commands() {{
  local -a commands=(
{commands}  )
  _describe command commands || _files
}}

_rpathfix() {{
  # Options may stand on either side of the command, so it is looked for and not counted to.
  local command=${{${{(M)${{words[2,CURRENT-1]}}:#({names})}}[1]}}
  local formats
  local -a own
  case ${{command:-check}} in
{own}  esac

  _arguments -S : \
{common}    '1:command:_rpathfix_commands' $own
}}

_rpathfix "$@"
)zsh";

std::string_view zsh_action(Completion completion) {
  switch (completion) {
    case Completion::file:
      return "_files";
    case Completion::folder:
      return "_directories";
    case Completion::environment:
      return "_rpathfix_names";
    case Completion::rule:
      return "_rpathfix_rules";
    case Completion::architecture:
      return "(arm64 x86_64)";
    case Completion::format:
      return "($formats)";
    default:
      return " ";
  }
}

/// One word for each spelling, as _arguments takes them. They are in double quotes, so that $formats is expanded.
std::vector<std::string> zsh_specs(const Option& option) {
  std::vector<std::string> excluded;
  for (const Option& other : all_options()) {
    if (other.name != option.name && !option.excludes(other)) continue;
    for (std::string& spelling : other.spellings()) excluded.push_back(std::move(spelling));
  }
  const std::string repeats = option.is_repeatable ? "*" : fmt::format("({})", fmt::join(excluded, " "));
  std::string values;
  for (std::size_t i = 0; i < option.value_count(); ++i)
    values += fmt::format(":{}:{}", option.values, zsh_action(option.completion));

  std::vector<std::string> specs;
  for (const std::string& spelling : option.spellings()) {
    // How the value may be joined on: -pPREFIX, or --prefix=PREFIX.
    const char* joint = values.empty() || option.is_edit_flag() ? "" : spelling.starts_with("--") ? "=" : "+";
    specs.push_back(fmt::format(R"("{}{}{}[{}]{}")", repeats, spelling, joint, option.summary, values));
  }
  return specs;
}

std::string zsh_case(const Synopsis& synopsis) {
  std::string specs;
  for (const Option& option : options_of(synopsis.command)) {
    for (const std::string& spec : zsh_specs(option)) specs += fmt::format("        {}\n", spec);
  }
  if (synopsis.most_operands > 0) {
    specs += fmt::format("        '{}:argument:{}'\n", synopsis.most_operands == 1 ? "2" : "*",
                         zsh_action(synopsis.completion));
  }
  return fmt::format("    {})\n      formats='{}'\n      own=(\n{}      ) ;;\n", synopsis.name,
                     fmt::join(synopsis.formats(), " "), specs);
}

}  // namespace

std::string zsh_completion() {
  std::string commands;
  std::string names;
  std::string own;
  for (const Synopsis& synopsis : synopses()) {
    commands += fmt::format("    \"{}:{}\"\n", synopsis.name, synopsis.summary);
    names += fmt::format("{}{}", names.empty() ? "" : "|", synopsis.name);
    own += zsh_case(synopsis);
  }
  std::string common;
  for (const Option& option : options_of(std::nullopt)) {
    for (const std::string& spec : zsh_specs(option)) common += fmt::format("    {} \\\n", spec);
  }
  return fmt::format(zsh_script, fmt::arg("commands", commands), fmt::arg("names", names), fmt::arg("own", own),
                     fmt::arg("common", common));
}

}  // namespace rpathfix::cli
