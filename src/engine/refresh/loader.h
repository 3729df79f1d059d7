#pragma once

// Turns the verdicts of a refresh into the plans that any other command would make, for one kind of database.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/draft.h"
#include "refresh/options.h"
#include "refresh/verdict.h"

namespace ck::engine {

/// What a refresh has decided so far.
struct Agenda {
  const refresh::Subject& subject;  ///< As it was before any part was loaded.
  const refresh::Options& options;
  /// The cubes that it is about.
  std::vector<std::size_t> cubes;
  /// One for each part, in the subject's order. Those of the parts that it is not about have no reason, and `Keep`.
  std::vector<refresh::Verdict> verdicts;
  /// For the work that follows the loads.
  std::vector<refresh::Step> closing_steps;

  std::span<refresh::Verdict> verdicts_of(const refresh::Table& table);
};

class Loader {
 public:
  /// Asks for a partition that was to be kept or appended to, to be reloaded.
  using Reload = std::function<void(refresh::Verdict&, std::string reason)>;

  virtual ~Loader() = default;
  /// Does the work whose outcome decides what else must be loaded. A dry run does it too.
  virtual void prepare(const Reload& /*reload*/) {}
  /// Plans the rest, and adds its closing steps.
  virtual void plan() = 0;
  virtual void load() = 0;
};

// The arguments outlive the loader.
std::unique_ptr<Loader> cube_loader(Agenda& agenda, Draft& draft, const Settings& settings, const Job& job);
std::unique_ptr<Loader> table_loader(Agenda& agenda, Draft& draft, const Job& job);

}  // namespace ck::engine
