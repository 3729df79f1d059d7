#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/inventory.h"
#include "runner/world.h"
#include "support/sketch.h"
#include "support/steps.h"
#include "support/tabular_sketch.h"
#include "support/tmsl.h"

namespace ck::runner {

struct Verdict {
  std::size_t checks = 0;
  std::vector<std::string> failures;  ///< Each begins with its file and line.
  bool left_out = false;              ///< The mode is not for this script.
};

/// Plays the steps of docs/testing.md in one world. A C++ test may do between two calls what a script cannot.
class Player {
 public:
  explicit Player(const Mode& mode);

  /// A failed check is noted and the steps go on; any other failure ends them. The path is for messages.
  Verdict play(std::string_view text, const std::string& path);

  World& world() { return world_; }
  const tools::CommandWriter& commands() const { return commands_; }
  const tools::TmslWriter& tmsl() const { return tmsl_; }
  /// Of the last request.
  const Outcome& outcome() const { return outcome_; }

 private:
  bool is_live() const { return world_.mode().live != Mode::Live::Nothing; }
  std::string check(const tools::Step& step);
  std::string await(const tools::Step& step);
  /// False if the step is not one that sets things up.
  bool set_up(const tools::Step& step);
  void send(const tools::Step& step);
  /// Of a step that is sent as it is written.
  std::optional<std::string> command(const tools::Step& step) const;
  decltype(engine::Request::body) body(const tools::Step& step);
  /// Of a step that is for tabular models.
  std::optional<decltype(engine::Request::body)> tabular_body(const tools::Step& step);
  xml::Element changed_model(const tools::Step& step);
  void use_database(const std::string& id, const std::string& name);
  /// The step's text, with the places of the source in it.
  std::string located(const tools::Step& step);

  World world_;
  tools::CommandWriter commands_;
  tools::TmslWriter tmsl_;
  Inventory inventory_;
  std::vector<std::string> sketch_texts_;
  tools::Sketch sketch_;
  std::optional<tools::TabularSketch> tabular_;  ///< If the last new model was one.
  engine::Properties properties_;
  decltype(engine::Statement::parameters) parameters_;
  tools::Step last_request_;
  Outcome outcome_;
  bool skipped_ = false;
};

Verdict run_script(const std::string& path, const Mode& mode);

}  // namespace ck::runner
