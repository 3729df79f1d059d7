#include "model/tabular/tom/rows.h"

#include <algorithm>

#include "base/text.h"

namespace ck::tom {
namespace {

/// `RoleMemberships` holds the rows of `TMSCHEMA_ROLE_MEMBERSHIPS`.
const tmsl::TypeInfo* type_held_by(std::string_view element) {
  for (const tmsl::TypeInfo& type : tmsl::types()) {
    std::string name(type.rowset);
    std::erase(name, '_');
    if (equals_ignoring_case(name, ck::format("TMSCHEMA{}", element))) return &type;
  }
  return nullptr;
}

json::Value as_json(const xml::Element& cell) {
  return {.kind = json::Value::Kind::String, .name = cell.name, .text = cell.text, .position = {cell.line}};
}

}  // namespace

std::uint64_t read_id(const xml::Element& cell) {
  const std::int64_t id = trim(cell.text).empty() ? 0 : as_json(cell).integer();
  if (id < 0) as_json(cell).reject("'{}' cannot be negative.", cell.name);
  return id;
}

Row::Row(const xml::Element& element, tmsl::Type type) : type_(type), line_(element.line) {
  constexpr std::size_t kMostCells = 200;
  if (element.children.size() > kMostCells) {
    fail(ErrorKind::Limit, "The row at line {} has more than {} cells.", line_, kMostCells);
  }
  for (const xml::Element& cell : element.children) {
    if (!cell.children.empty()) fail(ErrorKind::Invalid, "{} at line {} must hold only text.", cell.name, cell.line);
    cells_.push_back(&cell);
  }
}

std::optional<json::Value> Row::take(std::string_view column) {
  const auto found = std::ranges::find(cells_, column, &xml::Element::name);
  if (found == cells_.end()) return {};
  json::Value value = as_json(**found);
  cells_.erase(found);
  return value;
}

std::optional<Address> Row::take_address(std::string_view column) {
  Address address{.line = line_};
  const std::size_t taken = std::erase_if(cells_, [&](const xml::Element* cell) {
    if (!cell->name.starts_with(column)) return false;
    const std::string_view rest = std::string_view(cell->name).substr(column.size());
    if (rest.empty()) address.id = read_id(*cell);
    if (rest.starts_with('.')) address.names.emplace_back(rest.substr(1), cell->text);
    return rest.empty() || rest.starts_with('.');
  });
  return taken > 0 ? std::optional(std::move(address)) : std::nullopt;
}

void Row::finish() const {
  if (cells_.empty()) return;
  fail(ErrorKind::Invalid, "{} at line {} is given twice, or is not a column that this command takes for a {}.",
       cells_.front()->name, cells_.front()->line, info(type_).noun);
}

std::vector<Row> rows_in(const xml::Element& holder, std::initializer_list<std::string_view> others) {
  std::vector<Row> rows;
  for (const xml::Element& rowset : holder.children) {
    if (std::ranges::contains(others, rowset.name)) continue;
    const tmsl::TypeInfo* type = type_held_by(rowset.name);
    if (type == nullptr) {
      fail(ErrorKind::Unsupported, "{} at line {} is not supported in {}.", rowset.name, rowset.line, holder.name);
    }
    for (const xml::Element& row : rowset.children) {
      if (row.name == "schema") continue;
      if (row.name != "row") fail(ErrorKind::Invalid, "{} at line {} must be a row.", row.name, row.line);
      rows.emplace_back(row, type->type);
    }
  }
  return rows;
}

}  // namespace ck::tom
