#include "scan/load_graph.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/folding.h"
#include "base/path.h"
#include "env/library_name.h"
#include "scan/survey.h"

namespace rpathfix::scan {
namespace {

std::vector<NeedingFile> dependents_from(const LoadGraph& graph, const std::string& library,
                                         const std::set<std::string>& direct) {
  std::vector<NeedingFile> found;
  std::set<std::string> seen = {library};
  for (const std::string& file : direct) {
    if (seen.insert(file).second) found.push_back({file, {}});
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto requesters = graph.of_file.find(found[i].path);
    if (requesters == graph.of_file.end()) continue;
    for (const std::string& file : requesters->second) {
      if (seen.insert(file).second) found.push_back({file, i});
    }
  }
  return found;
}

class NameMatcher {
 public:
  NameMatcher(const ActivatedEnv& env, const LoadGraph& graph) : env_(env), graph_(graph) {}

  void add_path(const std::string& file) {
    const fs::Resolved& real = env_.disk().resolve(file);
    if (real.is_file() || graph_.of_file.contains(file)) {
      files_.insert(real.is_file() ? real.path : file);
    } else {
      add_absent([&](std::string_view leaf) { return text::equal_folded(leaf, path::leaf(file)); });
    }
  }

  template <typename Test>
  void add_leaves(const std::string& name, const Test& is_meant) {
    for (const auto& [leaf, file] : graph_.names) {
      if (is_meant(leaf)) files_.insert(file);
    }
    for (const std::string& file : env_.inventory().with_stem_of(name)) {
      const dyld::ImageFile* found = env_.machine().file(file);
      if (is_meant(path::leaf(file)) && found != nullptr && found->image().is_macho())
        files_.insert(env_.disk().resolve(file).path);
    }
    add_absent(is_meant);
  }

  void add_package(const env::Environment& home, const std::string& name) {
    const env::Package* package = home.packages().find(name);
    if (package == nullptr) return;
    for (const env::ListedFile file : home.packages().files(*package)) {
      const std::string whole = path::join(home.prefix(), file.path);
      const bool is_library = file.path.ends_with(".dylib") || graph_.of_file.contains(whole);
      if (!is_library) continue;
      add_path(whole);
      // Who asks for it and does not find it needs the package too.
      add_absent([&](std::string_view leaf) { return text::equal_folded(leaf, path::leaf(whole)); });
    }
  }

  bool is_empty() const { return files_.empty() && absent_.empty(); }

  std::vector<NeededLibrary> libraries() const {
    std::vector<NeededLibrary> all;
    for (const std::string& file : files_) {
      const auto direct = graph_.of_file.find(file);
      all.push_back({file, "",
                     direct == graph_.of_file.end() ? std::vector<NeedingFile>()
                                                    : dependents_from(graph_, file, direct->second)});
    }
    for (const std::string& load_path : absent_)
      all.push_back({"", load_path, dependents_from(graph_, "", graph_.of_absent.at(load_path))});
    return all;
  }

 private:
  template <typename Test>
  void add_absent(const Test& is_meant) {
    for (const auto& [load_path, requesters] : graph_.of_absent) {
      if (is_meant(path::leaf(load_path))) absent_.insert(load_path);
    }
  }

  const ActivatedEnv& env_;
  const LoadGraph& graph_;
  std::set<std::string> files_;
  std::set<std::string> absent_;
};

}  // namespace

LoadGraph load_graph_of(const ActivatedEnv& env) {
  LoadGraph graph;
  survey(env, {.searches_alone = true}, [&](const Root& /*root*/, const dyld::Trace& trace) {
    for (const dyld::Search& search : trace.searches) {
      if (search.kind != dyld::Search::Kind::dependency) continue;
      const std::string& requester = trace.images[*search.requester].path;
      const auto refused =
          std::ranges::find_if(search.attempts, [](const dyld::Attempt& attempt) { return !attempt.file.empty(); });
      if (!search.target && refused == search.attempts.end()) {
        graph.of_absent[search.load_path].insert(requester);
        continue;
      }
      const std::string& file = search.target ? trace.images[*search.target].path : refused->file;
      graph.of_file[file].insert(requester);
      graph.names.emplace(path::leaf(search.load_path), file);
      graph.names.emplace(path::leaf(file), file);
    }
  });
  return graph;
}

std::vector<NeededLibrary> libraries_named(const ActivatedEnv& env, const LoadGraph& graph, const std::string& name) {
  NameMatcher matcher(env, graph);
  if (path::is_absolute(name)) {
    matcher.add_path(name);
    return matcher.libraries();
  }
  matcher.add_leaves(name, [&](std::string_view leaf) { return text::equal_folded(leaf, path::leaf(name)); });
  // A venv's python brings the libraries of its base.
  for (const env::Environment* home : {&env.environment(), &env.home_of(env.host())}) {
    if (matcher.is_empty()) matcher.add_package(*home, name);
  }
  for (const std::string& stem : {name, "lib" + name}) {
    if (matcher.is_empty())
      matcher.add_leaves(
          stem, [&](std::string_view leaf) { return text::equal_folded(env::LibraryName::of(leaf).stem, stem); });
  }
  return matcher.libraries();
}

}  // namespace rpathfix::scan
