// Every file is searched for the old prefix, since pip, R and the user have written it into files that no conda record
// marks. What is found counts only where it can be replaced without harm. Byte code, databases and archives keep the
// length of each string, so a binary counts only if a client once wrote the prefix into it, or for its load commands.
#include "scan/prefix_holders.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/source_search.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "env/places/former_prefixes.h"
#include "scan/activated_env.h"

namespace rpathfix::scan {
namespace {

using Form = PrefixHolder::Form;

/// What the conda package that owns the file now says of it.
std::optional<env::RecordedFile> conda_record_of(const ActivatedEnv& env, const std::string& file) {
  std::vector<env::Owner> owners = env.owners(file);
  const env::Package* owner = owners.size() == 1 ? owners.front().package : env.owner(file);
  const auto found = std::ranges::find(owners, owner, &env::Owner::package);
  return is_conda_package(owner) && found != owners.end() ? std::optional(std::move(found->file)) : std::nullopt;
}

/// Whether the file was installed with no prefix written in. If it names the old one all the same, as a manual may name
/// /opt/conda, that is no trace of the move.
bool came_as_packaged(const ActivatedEnv& env, const std::optional<env::RecordedFile>& recorded) {
  return env.environment().former_prefixes().are_recorded && recorded && !recorded->sha256.empty() &&
         !recorded->had_prefix_written_in();
}

std::optional<PrefixHolder> holder_among_files(const ActivatedEnv& env, const std::string& file,
                                               const package::PrefixMove& move) {
  const fs::OrErrno<SourcePtr> content = file.ends_with(".pyc") || file.ends_with(env::unmoved_list)
                                             ? fs::OrErrno<SourcePtr>()
                                             : env.disk().view()->open(file);
  if (content.value == nullptr) return std::nullopt;
  // Nobody edits so large a file by hand, and these are most of an environment's bytes.
  if (content.value->size() > limits::mebibyte && came_as_packaged(env, conda_record_of(env, file)))
    return std::nullopt;
  std::string old = move.old_prefix_in(*content.value);
  if (old.empty()) return std::nullopt;

  const std::optional<env::RecordedFile> recorded = conda_record_of(env, file);
  const bool is_unmarked = came_as_packaged(env, recorded);
  if (is_unmarked && recorded && recorded->sha256 == sha256_hex(*content.value)) return std::nullopt;
  if (is_text(*content.value)) return PrefixHolder{file, std::move(old), Form::text};
  if (recorded && !is_unmarked) return PrefixHolder{file, std::move(old), Form::c_strings};
  const dyld::ImageFile* binary = env.machine().file(file);
  if (binary != nullptr && !move.edits_for(binary->image()).empty())
    return PrefixHolder{file, std::move(old), Form::load_commands};
  return std::nullopt;
}

std::optional<PrefixHolder> holder_among_links(const ActivatedEnv& env, const std::string& link,
                                               const package::PrefixMove& move) {
  const std::string target = env.disk().link_target(link);
  const std::string moved = move.moved_path(target);
  // One that works must not be traded for one that does not.
  if (moved.empty() || moved == link || (env.disk().resolve(link) && !env.disk().resolve(moved))) return std::nullopt;
  return PrefixHolder{link, move.old_prefix_in(*memory_source(target)), Form::link};
}

}  // namespace

package::PrefixMove move_of(const ActivatedEnv& env) {
  return {env.environment().former_prefixes().folders, env.prefix()};
}

std::optional<PrefixHolder> prefix_holder_at(const ActivatedEnv& env, const std::string& real_path) {
  const fs::Resolved place = env.disk().resolve_parent(real_path);
  if (!env.holds(real_path)) return std::nullopt;
  if (place.is_file()) return holder_among_files(env, place.path, move_of(env));
  return place.type == fs::FileType::link ? holder_among_links(env, place.path, move_of(env)) : std::nullopt;
}

std::vector<PrefixHolder> prefix_holders_of(const ActivatedEnv& env) {
  if (env.environment().former_prefixes().folders.empty()) return {};
  const package::PrefixMove move = move_of(env);
  const Inventory all(env.machine(), env.prefix(), limits::folder_depth, Inventory::Kept::everything);
  std::vector<std::optional<PrefixHolder>> found(all.files().size());
  parallel_for(found.size(), env.machine().setup().jobs,
               [&](std::size_t i) { found[i] = holder_among_files(env, all.files()[i], move); });
  for (const std::string& link : all.links()) found.push_back(holder_among_links(env, link, move));
  std::vector<PrefixHolder> holders;
  for (std::optional<PrefixHolder>& holder : found) {
    if (holder) holders.push_back(std::move(*holder));
  }
  std::ranges::sort(holders, {}, &PrefixHolder::path);
  return holders;
}

SourcePtr moved_content(const ActivatedEnv& env, const PrefixHolder& holder) {
  const SourcePtr content = env.disk().content(holder.path);
  if (holder.form == Form::text) return memory_source(move_of(env).moved_text(content->read(0, content->size())));
  // mamba does not record the placeholder. Every builder has used this size since 2016.
  constexpr std::size_t usual_size = 255;
  const std::size_t recorded = conda_record_of(env, holder.path).value_or(env::RecordedFile()).placeholder.size();
  return move_of(env).moved_binary(content, recorded == 0 ? usual_size : recorded);
}

Packing packing_of(const ActivatedEnv& env) {
  Packing packing{.unpacker = path::join(env.prefix(), "bin/conda-unpack")};
  if (!env.disk().resolve(packing.unpacker).is_file()) return {};
  // The script lists its work in lines such as ('bin/tic', '/the/placeholder', 'binary'), and stays after it has run.
  const std::string script = env::read_text(env.disk(), packing.unpacker);
  constexpr std::size_t most_read = 16;
  std::size_t read = 0;
  for (const std::string_view line : env::LinesOf(script)) {
    const std::vector<std::string_view> parts = text::split(text::trim(line), '\'');
    if (parts.size() != 7 || parts[0] != "(" || !path::is_contained(parts[1]) || !path::is_absolute(parts[3])) continue;
    const std::string file = path::join(env.prefix(), parts[1]);
    const fs::OrErrno<SourcePtr> content = env.disk().open(file);
    std::string old =
        content ? package::PrefixMove({std::string(parts[3])}, env.prefix()).old_prefix_in(*content.value) : "";
    if (!old.empty())
      packing.unfilled.push_back({file, std::move(old), parts[5] == "text" ? Form::text : Form::c_strings});
    if (++read == most_read) break;
  }
  return read > 0 && packing.unfilled.empty() ? Packing() : packing;
}

}  // namespace rpathfix::scan
