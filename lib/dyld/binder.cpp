// Only whether a symbol binds is of interest, not to which of several definitions. So the likeliest images are asked
// first, and what an image finds in its direct dependencies is worked out once for all processes.
#include "dyld/binder.h"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "dyld/checks/platform.h"
#include "dyld/search/system_libraries.h"

namespace rpathfix::dyld {
namespace {

using macho::Import;
namespace ordinal = macho::ordinal;

/// Whether libc++ might define it weakly: operator new and delete, and what belongs to std or to a built-in type.
bool might_be_cxx_runtime(std::string_view name) {
  if (!name.starts_with("__Z")) return false;
  name.remove_prefix(3);
  const std::string_view scope = name.substr(std::min(name.find_first_not_of("CGIKNPRTVZ"), name.size()));
  const bool is_type_name = name.starts_with("TS") && name.size() > 2 && (name[2] == 'N' || text::is_digit(name[2]));
  if (text::contains(name, "__cxxabiv1")) return true;
  if (is_type_name) return name.starts_with("TSNSt");
  return scope.empty() || !text::is_digit(scope.front());
}

/// The entry in the image's own table. A table that cannot be read proves nothing missing.
std::optional<macho::Export> own_export(const LoadedImage& image, std::string_view name) {
  try {
    return image.file->exports(*image.slice).find(name);
  } catch (const Error& error) {
    rethrow_if_read_failed(error);
    return macho::Export{};
  }
}

bool defines_itself(const LoadedImage& image, std::string_view name) {
  const std::optional<macho::Export> entry = own_export(image, name);
  return entry && !entry->reexport_ordinal;
}

class Binder {
 public:
  Binder(const Config& config, const Walk& walk, const Namespace& names, bool binds_lazily, Trace& trace)
      : config_(config),
        walk_(walk),
        names_(names),
        binds_lazily_(binds_lazily),
        trace_(trace),
        images_(trace.images) {}

  void run() {
    for (const ImageIndex image : walk_.binding_order()) {
      if (has_stopped()) return;
      try {
        bind(image);
      } catch (const Error& error) {
        rethrow_if_read_failed(error);
        const std::string& path = images_[image].path;
        add({.kind = Failure::Kind::tables,
             .image = image,
             .attempt = {.path = path, .outcome = Outcome::damaged, .reason = error.what(), .file = path}});
      }
    }
  }

 private:
  bool has_stopped() const { return !trace_.loads && !config_.settings.keep_going; }

  void add(Failure failure) {
    trace_.loads = trace_.loads && failure.lazy;
    trace_.failures.push_back(std::move(failure));
  }

  void bind(ImageIndex index) {
    const LoadedImage& image = images_[index];
    std::set<std::pair<std::string_view, int>> reported;
    const ImageFile::ImportList lacking = lacking_in_system(image);
    ImageFile::ImportList imports = doubtful_imports(image);
    append(imports, lacking);
    for (const Import* import : imports) {
      if (has_stopped()) return;
      const bool lazy = binds_lazily_ && import->stream == Import::Stream::lazy_bind;
      // A later dlopen may still supply a flat lazy symbol.
      if (lazy && import->ordinal == ordinal::flat_lookup) continue;
      const bool is_two_level = import->ordinal > ordinal::flat_lookup;
      if (is_two_level && !lazy && image.overrides_cache && config_.profile.excuses_imports_of_overrides()) continue;
      if (std::ranges::count(lacking, import) == 0 && binds(index, *import)) continue;
      if (!reported.emplace(import->name, import->ordinal).second) continue;
      Failure failure{.kind = Failure::Kind::symbol,
                      .image = index,
                      .symbol = import->name,
                      .ordinal = import->ordinal,
                      .lazy = lazy};
      if (import->ordinal > 0) failure.search = walk_.search_of(index, import->ordinal);
      failure.expected_in = named_image(index, import->ordinal);
      add(std::move(failure));
    }
  }

  /// The imports that can fail, less those that the image, a direct dependency or the program plainly defines.
  const ImageFile::ImportList& doubtful_imports(const LoadedImage& image) const {
    // An absent library is null, and the image itself stands for one in the shared cache.
    ImageFile::Targets targets;
    bool reaches_overlay = false;
    targets.reserve(2 * image.edges.size());
    for (const Edge& edge : image.edges) {
      targets.push_back(edge.target ? images_[*edge.target].slice : nullptr);
      targets.push_back(edge.target ? image.slice : nullptr);
      const ImageFile* target = edge.target ? images_[*edge.target].file : nullptr;
      reaches_overlay |= target != nullptr && target->is_in_overlay();
    }
    const auto remembered = [&](const auto& choose) -> const ImageFile::ImportList& {
      return reaches_overlay ? config_.store.imports_against(*image.slice, targets, choose)
                             : image.file->imports_against(*image.slice, targets, choose);
    };
    const ImageFile::ImportList& unsettled = remembered([&] {
      ImageFile::ImportList doubtful;
      for (const Import& import : image.file->imports(*image.slice)) {
        if (!is_settled(image, import)) doubtful.push_back(&import);
      }
      return doubtful;
    });
    const LoadedImage& program = images_[0];
    if (unsettled.empty() || !config_.program || program.file == nullptr) return unsettled;

    // Remembered apart, so that a repair of python does not void the first list of every module.
    targets.push_back(program.slice);
    reaches_overlay |= program.file->is_in_overlay();
    return remembered([&] {
      ImageFile::ImportList doubtful = unsettled;
      std::erase_if(doubtful, [&](const Import* import) {
        return import->ordinal == ordinal::flat_lookup && defines_itself(program, import->name);
      });
      return doubtful;
    });
  }

  /// What a library in the shared cache exports cannot be read, so only a table or a report shows that it lacks a
  /// symbol.
  ImageFile::ImportList lacking_in_system(const LoadedImage& image) const {
    const auto& reported = config_.settings.reported.lacking;
    const auto may_lack = [&](const Edge& edge) {
      return edge.target && images_[*edge.target].file == nullptr &&
             (!reported.empty() || !known_to_lack(images_[*edge.target].path).empty());
    };
    ImageFile::ImportList lacking;
    if (std::ranges::none_of(image.edges, may_lack)) return lacking;
    for (const Import& import : image.file->imports(*image.slice)) {
      if (import.ordinal <= 0 || import.weak_import || !may_lack(image.edges.at(import.ordinal - 1))) continue;
      const std::string& library = images_[*image.edges[import.ordinal - 1].target].path;
      if (std::ranges::count(known_to_lack(library), import.name) > 0 ||
          reported.contains({import.name, std::string(path::leaf(library))})) {
        lacking.push_back(&import);
      }
    }
    return lacking;
  }

  bool is_settled(const LoadedImage& image, const Import& import) const {
    // A weak import may be missing, and a weak bind only redirects a symbol that is already bound.
    if (import.weak_import || import.stream == Import::Stream::weak_bind) return true;
    if (import.ordinal == ordinal::weak_lookup) return coalesces(image) && defines_itself(image, import.name);
    if (import.ordinal <= 0) return false;
    const std::optional<ImageIndex> target = image.edges.at(import.ordinal - 1).target;
    return target && (images_[*target].file == nullptr || defines_itself(images_[*target], import.name));
  }

  static bool coalesces(const LoadedImage& image) { return (image.slice->layout.flags & mh_weak_defines) != 0; }

  std::optional<ImageIndex> named_image(ImageIndex importer, int number) const {
    if (number > 0) return images_[importer].edges.at(number - 1).target;
    if (number == ordinal::self) return importer;
    return number == ordinal::main_executable && config_.program ? std::optional<ImageIndex>(0) : std::nullopt;
  }

  bool binds(ImageIndex importer, const Import& import) {
    const std::string& name = import.name;
    if (import.ordinal == ordinal::flat_lookup || import.ordinal == ordinal::weak_lookup) {
      const bool weak = import.ordinal == ordinal::weak_lookup;
      return !can_be_sure(name, weak) || is_defined_anywhere(importer, name, weak);
    }
    if (const std::optional<ImageIndex> target = named_image(importer, import.ordinal))
      return provides(*target, name, true);
    return import.ordinal == ordinal::main_executable || images_[importer].edges.at(import.ordinal - 1).failed;
  }

  /// Whether the images on disk are the only ones that could define the symbol. A flat symbol might also come from a
  /// library that the program opens earlier, which is not so for the interpreter's own.
  bool can_be_sure(const std::string& name, bool weak) const {
    if (names_.incomplete) return false;
    if (config_.settings.reported.missing.contains(name)) return true;
    if (!config_.program) return false;
    if (weak) return !names_.has_unfamiliar_system && !might_be_cxx_runtime(name);
    const Interpreter* interpreter = config_.settings.interpreter;
    return interpreter != nullptr && interpreter->is_symbol(name) && !names_.has_system_interpreter;
  }

  /// A flat lookup asks every image, and one for a weak definition those that have such definitions.
  bool is_defined_anywhere(ImageIndex importer, const std::string& name, bool weak) {
    const auto defines = [&](ImageIndex index) {
      const LoadedImage& image = images_[index];
      if (image.file == nullptr || (weak && !coalesces(image))) return false;
      const std::optional<macho::Export> entry = own_export(image, name);
      return entry && (!entry->reexport_ordinal || provides(index, name, false));
    };
    const auto leads_to_it = [&](const Edge& edge) { return edge.target && defines(*edge.target); };
    if (defines(0) || std::ranges::any_of(images_[importer].edges, leads_to_it)) return true;
    const auto [known, is_new] = (weak ? weak_answers_ : flat_answers_).try_emplace(name, false);
    for (ImageIndex index = 1; is_new && !known->second && index < images_.size(); ++index)
      known->second = defines(index);
    return known->second;
  }

  /// A two-level lookup. An image's entry for the name hides the libraries that it re-exports, even if it forwards to
  /// nothing.
  bool provides(ImageIndex start, const std::string& name, bool through_reexports) const {
    using Question = std::pair<ImageIndex, std::string>;
    std::vector<Question> pending = {{start, name}};
    std::set<Question> asked;
    while (!pending.empty()) {
      const auto [question, is_new] = asked.insert(std::move(pending.back()));
      pending.pop_back();
      if (!is_new) continue;
      const auto& [index, wanted] = *question;
      const LoadedImage& image = images_[index];
      if (image.file == nullptr || image.edges.size() < image.slice->dependencies.size()) return true;
      const std::optional<macho::Export> entry = own_export(image, wanted);
      if (entry && !entry->reexport_ordinal) return true;
      for (std::size_t i = 0; i < image.edges.size(); ++i) {
        const Edge& edge = image.edges[i];
        const bool leads_on =
            entry ? std::cmp_equal(*entry->reexport_ordinal, i + 1) : edge.reexport && through_reexports;
        if (!leads_on) continue;
        if (edge.failed && !edge.target) return true;
        if (edge.target) pending.emplace_back(*edge.target, entry ? entry->reexported_name : wanted);
      }
      through_reexports = true;
    }
    return false;
  }

  const Config& config_;
  const Walk& walk_;
  const Namespace& names_;
  bool binds_lazily_;
  Trace& trace_;
  const ImageList& images_;
  std::unordered_map<std::string, bool> flat_answers_;
  std::unordered_map<std::string, bool> weak_answers_;
};

}  // namespace

void Namespace::extend(const Trace& trace, const Interpreter* interpreter) {
  constexpr std::array<std::string_view, 6> familiar = {"libSystem.B.dylib", "libc++.1.dylib",   "libc++abi.dylib",
                                                        "libobjc.A.dylib",   "libiconv.2.dylib", "libz.1.dylib"};
  for (ImageIndex index = trace.first_new_image; index < trace.images.size(); ++index) {
    const LoadedImage& image = trace.images[index];
    if (image.file != nullptr) continue;
    if (interpreter != nullptr && interpreter->is_library(image.path)) has_system_interpreter = true;
    has_unfamiliar_system = has_unfamiliar_system || std::ranges::count(familiar, path::leaf(image.path)) == 0;
  }
  incomplete = incomplete || std::ranges::any_of(trace.failures, [&](const Failure& failure) {
                 return failure.kind == Failure::Kind::library && !trace.searches[*failure.search].target;
               });
}

void bind_symbols(const Config& config, const Walk& walk, const Namespace& names, bool binds_lazily, Trace& trace) {
  Binder(config, walk, names, binds_lazily, trace).run();
}

}  // namespace rpathfix::dyld
