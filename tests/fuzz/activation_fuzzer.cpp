#include <cstdint>
#include <cstdlib>
#include <string>

#include "env/settings/shell.h"

/// No script makes the reader of activation scripts throw or stall, and its commands come in the order of their lines.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const std::string script(data, data + size);
  const Variables variables = {{"HOME", "/Users/a"}, {"A", "/lib"}, {"B", ""}};
  std::size_t line = 1;
  for (const env::shell::Command& command : env::shell::commands(script)) {
    if (command.words.empty() || command.line < line) std::abort();
    line = command.line;
    for (const std::string_view word : command.words) env::shell::expand(word, variables);
  }
  return 0;
}
