#pragma once

// Finding things by name, and saying where a statement is wrong.

#include <optional>
#include <span>
#include <string_view>

#include "base/error.h"
#include "dmx/syntax.h"
#include "model/mining.h"

namespace ck::dmx {

[[noreturn]] void refuse(ErrorKind kind, Position position, std::string_view message);
[[noreturn]] void unsupported(Position position, std::string_view construct, std::string_view advice = {});
/// Fails with "<lack> '<name>'", and suggests the nearest of the names that there are.
[[noreturn]] void unknown(std::string_view lack, const Name& name, std::span<const std::string_view> names);

bool same_name(std::string_view left, std::string_view right);

/// Among the columns of the nested table, or else among those of the cases.
template <typename Owner>
std::optional<std::size_t> find_column(const Owner& owner, std::optional<std::size_t> table, std::string_view name) {
  for (std::size_t i = 0; i < owner.columns.size(); ++i) {
    if (owner.columns[i].table == table && same_name(owner.columns[i].name, name)) return i;
  }
  return std::nullopt;
}
std::size_t column_named(const mining::Structure& structure, std::optional<std::size_t> table, const Name& name);
std::size_t column_named(const mining::Model& model, std::optional<std::size_t> table, const Name& name);
/// From `[model.][table.]column`. A nested column needs no table if the cases have none of its name.
std::size_t column_at(const mining::Model& model, const Expression& path);

/// A model, or else a structure itself.
struct Object {
  const mining::Structure* structure = nullptr;
  const mining::Model* model = nullptr;
};
enum class Sought : std::uint8_t { Structure, Model, Either };

std::optional<Object> find_object(std::span<const mining::Structure> structures, Sought sought, std::string_view name);
Object object_named(std::span<const mining::Structure> structures, Sought sought, const Name& name);

}  // namespace ck::dmx
