#include <cerrno>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/namesakes.h"
#include "diagnose/obstacle.h"
#include "diagnose/rule.h"

namespace rpathfix::diagnose::rules::dangling_link {
namespace {

std::optional<Cause> claim(const Inquiry& inquiry, const Fault& fault) {
  const std::optional<Obstacle> obstacle = obstacle_of(inquiry.scene(), fault);
  if (!obstacle || obstacle->kind != Obstacle::Kind::dangling_link) return std::nullopt;
  // Several aliases often lose one library together.
  return Cause{obstacle->path,
               {obstacle->path, text::folded(path::normalize(inquiry.scene().disk().resolve(obstacle->path).path))}};
}

/// Says what became of the package that the dead target came with.
void say_provider(Narrator& narrator, const std::string& target) {
  const Scene& scene = narrator.scene();
  const conda::Environment& home = scene.home_of(narrator.finding().path());
  std::vector<std::string> needed;
  for (const std::string& relative : same_stem_beside(scene.disk(), narrator.finding().path(), target)) {
    const conda::Package* owner = scene.owner(relative);
    if (owner != nullptr && owner != narrator.package() && scene.disk().resolve(relative)) {
      needed.push_back(owner->name);
    }
  }
  const std::size_t kindred = needed.size();
  if (narrator.package() != nullptr) {
    for (const conda::Package* package : home.packages().with_dependencies(*narrator.package())) {
      needed.insert(needed.end(), package->depends.begin(), package->depends.end());
    }
  }
  for (std::size_t i = 0; i < needed.size(); ++i) {
    const std::string& name = needed[i];
    const std::optional<conda::Event> event = home.history().last_change(name);
    const bool is_absent = i >= kindred && !name.starts_with("__") && home.packages().find(name) == nullptr;
    if (!is_absent && i >= kindred && !(event && text::contains(target, event->change->old_version))) continue;
    if (is_absent) {
      narrator.say("It depends on {}, which is not installed.", name);
      narrator.advise("install " + name, narrator.commands().install({name}, narrator.package()->channel_argument));
    }
    if (event) narrator.say_event(*event);
    return;
  }
}

/// conda-forge's BLAS aliases say in their build strings which library they stand for.
void say_mixed_variants(Narrator& narrator) {
  const conda::Packages& packages = narrator.scene().home_of(narrator.finding().path()).packages();
  const conda::Package* blas = packages.find("libblas");
  const conda::Package* alias = narrator.package();
  if (blas == nullptr || alias == nullptr || (alias->name != "liblapack" && alias->name != "libcblas")) return;
  const auto variant_of = [](const conda::Package& package) {
    return package.build.substr(package.build.rfind('_') + 1);
  };
  if (variant_of(*blas) == variant_of(*alias)) return;
  narrator.say("{} is the {} variant, and libblas the {} one.", alias->name, variant_of(*alias), variant_of(*blas));
  narrator.advise("take them in one variant",
                  narrator.commands().install({alias->name + "=*=*" + variant_of(*blas)}, blas->channel_argument));
}

void describe(Narrator& narrator) {
  const fs::Disk& disk = narrator.scene().disk();
  const std::vector<std::string>& links = narrator.finding().paths;
  const std::string target = disk.link_target(links.front());
  const fs::Resolved& end = disk.resolve(obstacle_of(narrator.scene(), narrator.fault())->attempt->path);
  narrator.blame(narrator.file() + " is a broken link");
  if (end.error != ELOOP && end.links.front() != links.front()) {
    narrator.say("{} leads to it.", narrator.with_owner(end.links.front()));
  }
  narrator.say("The link {} points to {}, which {}.", narrator.with_owner(links.front()), target,
               end.error == ELOOP ? "leads back to it" : "is not there");
  narrator.say_other_libraries();
  say_provider(narrator, target);
  say_mixed_variants(narrator);
  narrator.advise_reinstall();
  // The same build brings back the same link.
  narrator.advise_update("move to a build whose link fits what is installed", links);
  if (narrator.package() == nullptr) narrator.say("No package lists the link, so it was probably made by hand.");
}

}  // namespace

const Rule rule = {
    .name = "dangling-link",
    .summary = "The name is a link whose target is gone",
    .explanation = R"(A library often goes by several names, all but one of them links. On conda-forge
one package owns a link such as liblapack.3.dylib, and another owns the library
behind it. When an update renames that library, the link can be left pointing at
nothing. `ls` still shows the name, and macOS says "no such file".

The repair is to point the link at the library of a package that the link's owner
depends on. `rpathfix fix` does so once it has seen that this library has every
symbol that is needed. You can also reinstall or update the link's package.

It is tempting to reinstall numpy or scipy, since they are what fails. They are
whole, and the link is not theirs. Nor should you point the link at any file with
a similar name: it may load, and then crash or compute wrong results.)",
    .claim = claim,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::dangling_link
