#include "mining/cases.h"

namespace ck::mining {

Cases Cases::of(std::size_t count, std::vector<Column> columns, std::vector<std::uint8_t> held_out) {
  const auto owned = std::make_shared<const std::pair<std::vector<Column>, std::vector<std::uint8_t>>>(
      std::move(columns), std::move(held_out));
  Cases cases{.count = count, .held_out = owned->second, .owner = owned};
  for (const Column& column : owned->first) cases.columns.push_back(column.view());
  return cases;
}

}  // namespace ck::mining
