#include "client.h"

#include <unistd.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include <boost/filesystem/operations.hpp>

#include "process.h"
#include "rpathfix/rpathfix.h"

namespace rpathfix::cli {
namespace {

/// In a terminal a client is a shell function, which stands for a program that may not be on PATH.
std::string find_client(const std::string& name, const boost::filesystem::path& prefix) {
  std::vector<boost::filesystem::path> folders;
  std::istringstream search_path{std::string(variable("PATH"))};
  for (std::string folder; std::getline(search_path, folder, ':');) folders.emplace_back(folder);
  for (const char* setting : {"CONDA_EXE", "MAMBA_EXE"}) {
    folders.push_back(boost::filesystem::path(std::string(variable(setting))).parent_path());
  }
  folders.push_back((prefix.parent_path().filename() == "envs" ? prefix.parent_path().parent_path() : prefix) / "bin");
  for (const boost::filesystem::path& folder : folders) {
    const boost::filesystem::path program = folder / name;
    boost::system::error_code ignored;
    if (folder.is_absolute() && is_regular_file(program, ignored) && ::access(program.c_str(), X_OK) == 0)
      return program.string();
  }
  throw Error("not-found", name + " is not on PATH");
}

/// The lines as a terminal would leave them, without colours, earlier states of a progress bar, or secrets.
std::vector<std::string> shown_lines(const std::string& printed) {
  static const std::regex control("\x1b\\[[0-9;?]{0,20}[A-Za-z]|.\x08");
  std::vector<std::string> lines;
  std::istringstream stream(printed);
  for (std::string line; std::getline(stream, line);) {
    line.erase(line.find_last_not_of("\r ") + 1);
    lines.push_back(printable(std::regex_replace(line.substr(line.rfind('\r') + 1), control, "")));
  }
  return lines;
}

/// A traceback has its cause at the end, and a message at the start.
std::string quotation_of(const std::string& printed) {
  constexpr std::ptrdiff_t at_each_end = 6;
  std::vector<std::string> lines = shown_lines(printed);
  std::erase(lines, "");
  if (std::ssize(lines) > (2 * at_each_end) + 1) {
    lines.insert(lines.erase(lines.begin() + at_each_end, lines.end() - at_each_end), "...");
  }
  std::string quotation;
  for (const std::string& line : lines) quotation += "    " + line + "\n";
  return quotation;
}

}  // namespace

const std::string& program_in(const std::vector<std::string>& command) {
  const auto is_variable = [](const std::string& word) { return word.find('=') != std::string::npos; };
  return command.front() == "env" ? *std::find_if_not(command.begin() + 1, command.end() - 1, is_variable)
                                  : command.front();
}

Client::Client(std::vector<std::string> command, const std::string& prefix)
    : command_(std::move(command)), name_(program_in(command_)) {
  const std::ptrdiff_t position = &program_in(command_) - command_.data();
  if (!name_.starts_with('/')) command_[position] = find_client(name_, prefix);
  if (position > 0) command_.front() = "/usr/bin/env";
}

std::vector<std::string> Client::with(const std::vector<std::string>& options) const {
  std::vector<std::string> words = command_;
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

ClientResult Client::ask(const std::vector<std::string>& options, int lock) const {
  Capture output;
  Capture errors;
  ClientResult result{
      run_to_end({with(options), output.descriptor(), errors.descriptor(), lock, std::chrono::seconds(2)}),
      output.take()};
  if (!result.failure.empty()) result.complaint = quotation_of(errors.take() + "\n" + client_complaint(result.output));
  return result;
}

ClientResult Client::run(int lock, Console& console) const {
  Capture output;
  std::string unshown;
  // Whole lines only, or half a secret could pass.
  const auto show = [&] {
    unshown += output.take();
    const std::size_t end = unshown.rfind('\n') + 1;
    for (const std::string& line : shown_lines(unshown.substr(0, end))) console.tell(line + "\n");
    unshown.erase(0, end);
  };
  constexpr std::chrono::seconds time_to_roll_back(60);
  ClientResult result{
      run_to_end({with({"--yes"}), output.descriptor(), output.descriptor(), lock, time_to_roll_back, show})};
  if (!unshown.empty()) unshown += "\n";
  show();
  return result;
}

}  // namespace rpathfix::cli
