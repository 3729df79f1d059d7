#pragma once

// One record for each function drives binding and `DMSCHEMA_MINING_FUNCTIONS`.

#include <cstdint>
#include <span>
#include <string_view>

namespace ck::mining {
struct Algorithm;
}

namespace ck::dmx {

class Call;
struct Term;

struct Function {
  /// What the model's algorithm must be able to do.
  enum class Needs : std::uint8_t { Nothing, Cases, Clusters, Rows, Sequences, Series };

  std::string_view name;
  std::string_view signature;
  std::string_view description;
  std::size_t least = 0;  ///< Arguments, not counting flags.
  std::size_t most = 0;
  Term (*bind)(Call& call) = nullptr;
  bool returns_table = false;  ///< For some arguments at least.
  Needs needs = Needs::Nothing;
  std::span<const std::string_view> flags;

  bool applies_to(const mining::Algorithm& algorithm) const;
};

/// Those of mining, by name. VBA's are not among them.
std::span<const Function> functions();
std::span<const Function> vba_functions();

}  // namespace ck::dmx
