#include "engine/rowsets/discover.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "engine/access/needs.h"
#include "engine/access/view.h"
#include "engine/live/reading.h"
#include "engine/rowsets/answer.h"
#include "model/tabular/properties.h"

namespace ck::engine::rowsets {

using Test = Restriction::Test;

namespace {

Value read_value(const Restriction& restriction, const std::string& text) {
  using Expected = std::pair<DataType, std::string_view>;
  const auto [type, noun] = restriction.type == Type::Boolean    ? Expected(DataType::Boolean, "true or false")
                            : restriction.type == Type::DateTime ? Expected(DataType::DateTime, "a time")
                                                                 : Expected(DataType::Integer, "a number");
  if (const auto value = try_convert(text, type)) return *value;
  fail(ErrorKind::Invalid, "The restriction {} takes {}, not '{:.200}'.", restriction.name, noun, text);
}

/// What a query could find out is had as a query would.
Rowset produce(const Schema& schema, const Discover& request, const ServerView& server, const Equalities* equalities) {
  const ServerView allowed = access::view_for_rowset(server, schema.name, request);
  Rowset rowset;
  const auto fill = [&](const ServerView& view) { rowset = Answer(schema, request, view, equalities).produce(); };
  if (access::need_of_rowset(schema.name) == access::Need::Read) {
    read_live(allowed, fill, schema.name == "MDSCHEMA_MEMBERS" || schema.name == "MDSCHEMA_ACTIONS");
  } else {
    fill(allowed);
  }
  return rowset;
}

}  // namespace

Cell::Cell(std::string_view column, Value value) : column(column), value(std::move(value)) {}
Cell::Cell(std::string_view column, std::string_view text) : column(column), value(text) {}
Cell::Cell(std::string_view column, const std::string& text) : column(column), value(text) {}
Cell::Cell(std::string_view column, const char* text) : column(column), value(text) {}
Cell::Cell(std::string_view column, bool flag) : column(column), value(flag) {}
Cell::Cell(std::string_view column, std::int64_t number) : column(column), value(number) {}
Cell::~Cell() = default;

Value optional_text(std::string_view text) { return text.empty() ? Value() : Value(text); }

Answer::Answer(const Schema& schema, const Discover& request, const ServerView& server, const Equalities* view)
    : schema_(schema), server_(server), is_view_(view != nullptr) {
  for (const Field& field : schema.columns) rowset_.columns.push_back(field.describe());
  for (const auto& [name, texts] : request.restrictions) {
    const auto known = std::ranges::find_if(schema.restrictions, [&](const Restriction& restriction) {
      return equals_ignoring_case(restriction.name, name);
    });
    if (known == schema.restrictions.end()) {
      std::vector<std::string> names;
      for (const Restriction& restriction : schema.restrictions) names.emplace_back(restriction.name);
      fail(ErrorKind::Invalid, "The rowset {} has no restriction '{:.200}'. It has {}.", schema.name, name,
           join(names, ", "));
    }
    add_filter(*known, texts);
  }
  for (const Restriction& restriction : schema.restrictions) {
    if (is_view_) add_hint(restriction, *view);
    if (!is_view_ && restriction.default_mask != 0 && find(restriction.name) == nullptr) {
      add_filter(restriction, std::array{std::to_string(restriction.default_mask)});
    }
  }
  share({}, Collation());
}

void Answer::add_filter(const Restriction& restriction, std::span<const std::string> texts) {
  Filter filter{.restriction = &restriction};
  for (const std::string& text : texts) {
    if (restriction.type == Type::String) {
      filter.values.emplace_back(text);
    } else if (!trim(text).empty()) {
      filter.values.push_back(read_value(restriction, text));
    }
  }
  const auto column = std::ranges::find(
      schema_.columns, restriction.column.empty() ? restriction.name : restriction.column, &Field::name);
  if (column != schema_.columns.end()) filter.column = column - schema_.columns.begin();
  if (!filter.values.empty()) filters_.push_back(std::move(filter));
}

void Answer::add_hint(const Restriction& restriction, const Equalities& equalities) {
  const auto values = equalities.find(restriction.name);
  if (values == equalities.end()) return;
  Hint& hint = hints_.emplace_back(restriction.name, rowset_.column(restriction.name));
  for (const std::string& text : values->second) {
    hint.values.emplace_back(text);
    hint.texts.insert(Collation().fold(text));
  }
  // The column of a mask can be compared like any other, but its restriction means something else.
  if (restriction.test != Test::Equals && restriction.test != Test::Argument) hint.restriction = {};
}

bool Answer::Hint::admits(const Value& value) const { return texts.contains(Collation().fold(to_text(value))); }

const Answer::Filter* Answer::find(std::string_view restriction) const {
  const auto found =
      std::ranges::find(filters_, restriction, [](const Filter& filter) { return filter.restriction->name; });
  return found == filters_.end() ? nullptr : &*found;
}

bool Answer::passes(const Filter& filter, const Value& value) const {
  const Test test = filter.restriction->test;
  if (test == Test::Argument || (test != Test::Equals && value.is_null())) return true;
  if (test == Test::Equals || test == Test::EqualsOrNull) return filter.texts.contains(collation_.fold(to_text(value)));
  const std::int64_t number = test == Test::Visibility ? (value.boolean() ? 1 : 2) : value.integer();
  return std::ranges::any_of(filter.values, [&](const Value& given) {
    if (test == Test::AtLeast) return number >= given.integer();
    return test == Test::AllBits ? (number & ~given.integer()) == 0 : (number & given.integer()) != 0;
  });
}

bool Answer::allows(std::string_view restriction, const Value& value) const {
  const auto hint = std::ranges::find(hints_, restriction, &Hint::restriction);
  if (hint != hints_.end() && !hint->admits(value)) return false;
  const Filter* filter = find(restriction);
  return filter == nullptr || passes(*filter, value);
}

std::span<const Value> Answer::given(std::string_view restriction) const {
  const Filter* filter = find(restriction);
  return filter == nullptr ? std::span<const Value>() : filter->values;
}

std::span<const Value> Answer::sought(std::string_view restriction) const {
  const auto hint = std::ranges::find(hints_, restriction, &Hint::restriction);
  // Under a stricter collation, a look-up would miss rows that the query's comparison accepts.
  if (find(restriction) != nullptr || hint == hints_.end() || collation_ != Collation()) return given(restriction);
  return hint->values;
}

std::string Answer::required(std::string_view restriction) const {
  const auto values = sought(restriction);
  if (values.size() == 1 && !values[0].text().empty()) return values[0].text();
  fail(ErrorKind::Invalid, "{} needs the restriction {}, with one name{}.", schema_.name, restriction,
       is_view_ ? format(", as in SYSTEMRESTRICTSCHEMA($System.{}, {} = '...')", schema_.name, restriction) : "");
}

Value Answer::single(std::string_view restriction) const {
  const auto values = given(restriction);
  if (values.size() > 1)
    fail(ErrorKind::Invalid, "The restriction {} takes one value, not {}.", restriction, values.size());
  return values.empty() ? Value() : values.front();
}

void Answer::fill(Cells cells, Rowset::Row& row) const {
  std::size_t column = 0;
  for (const Cell& cell : cells) {
    while (column < row.size() && schema_.columns[column].name != cell.column) ++column;
    check(column < row.size(), "a row's cells are columns of its rowset, in order");
    row[column++] = cell.value;
  }
}

void Answer::share(Cells cells, const Collation& collation) {
  shared_.assign(schema_.columns.size(), {});
  fill(cells, shared_);
  for (Filter& filter : filters_) {
    if (collation == collation_ && !filter.texts.empty()) continue;
    filter.texts.clear();
    for (const Value& value : filter.values) filter.texts.insert(collation.fold(to_text(value)));
  }
  collation_ = collation;
}

bool Answer::add(Cells cells) {
  Rowset::Row row = shared_;
  fill(cells, row);
  return add_row(std::move(row));
}

bool Answer::add_row(Rowset::Row row) {
  server_.job.cancellation.poll();
  for (const Filter& filter : filters_) {
    if (filter.column && shared_[*filter.column].is_null() && !passes(filter, row[*filter.column])) return false;
  }
  if (!std::ranges::all_of(hints_, [&](const Hint& hint) { return hint.admits(row[hint.column]); })) return false;
  require_room(1);
  rowset_.rows.push_back(std::move(row));
  return true;
}

void Answer::add_column(std::string_view name, const std::function<Value(std::size_t)>& value) {
  const auto is_named = [&](const Rowset::Column& column) { return equals_ignoring_case(column.name, name); };
  if (is_view_ || std::ranges::any_of(rowset_.columns, is_named)) return;
  server_.job.cancellation.poll();
  rowset_.columns.push_back({std::string(name)});
  for (std::size_t row = 0; row < rowset_.rows.size(); ++row)
    rowset_.rows[row].push_back(convert(value(row), DataType::Text));
}

void Answer::require_room(std::size_t rows) const {
  if (rowset_.rows.size() + rows <= kMaxRows) return;
  fail(ErrorKind::Limit, "{} would have more than {} rows. Add restrictions to ask for fewer.", schema_.name, kMaxRows);
}

Value Answer::list(std::vector<Rowset::Row> items) {
  rowset_.lists.push_back(std::move(items));
  return static_cast<std::int64_t>(rowset_.lists.size() - 1);
}

Rowset Answer::produce() && {
  if (schema_.produce != nullptr) schema_.produce(*this);
  return std::move(rowset_);
}

Rowset discover(const Discover& request, const ServerView& server) {
  return produce(find_schema(request.type), request, server, nullptr);
}

Response discover_all(const xml::Element& batch, const ServerView& server) {
  constexpr std::size_t kMostRequests = 200;
  if (batch.children.size() > kMostRequests) {
    fail(ErrorKind::Limit, "A Batch may hold {} Discover elements.", kMostRequests);
  }
  Response response{.shape = Response::Shape::Batch};
  for (std::size_t rows = 0; const xml::Element& method : batch.children) {
    for (const xml::Element& property : list_items(method, "Properties", "PropertyList")) {
      if (trim(property.text) == server.properties.get(property.name)) continue;
      fail(ErrorKind::Unsupported, "The property {} at line {} must be given for the whole Batch.", property.name,
           property.line);
    }
    const Discover request = read_discover(method);
    const auto type = std::ranges::find(tmsl::types(), find_schema(request.type).name, &tmsl::TypeInfo::rowset);
    response.results.push_back(
        {.rowset = discover(request, server), .name = type != tmsl::types().end() ? type->name : ""});
    rows += response.results.back().rowset->rows.size();
    if (rows > Answer::kMaxRows) fail(ErrorKind::Limit, "The Batch would have more than {} rows.", Answer::kMaxRows);
  }
  return response;
}

Rowset read_view(const Schema& schema, const Discover& request, const Equalities& equalities,
                 const ServerView& server) {
  return produce(schema, request, server, &equalities);
}

DataType data_type(Rowset::Type type) {
  switch (type) {
    case Rowset::Type::String:
    case Rowset::Type::Uuid:
    case Rowset::Type::Xml: return DataType::Text;
    case Rowset::Type::Boolean: return DataType::Boolean;
    case Rowset::Type::Double: return DataType::Double;
    case Rowset::Type::Decimal: return DataType::Decimal;
    case Rowset::Type::DateTime: return DataType::DateTime;
    case Rowset::Type::Variant: return DataType::Null;
    default: return DataType::Integer;
  }
}

Rowset::Type column_type(DataType type) {
  switch (type) {
    case DataType::Null: return Rowset::Type::Variant;
    case DataType::Boolean: return Rowset::Type::Boolean;
    case DataType::Integer: return Rowset::Type::Long;
    case DataType::Double: return Rowset::Type::Double;
    case DataType::Decimal: return Rowset::Type::Decimal;
    case DataType::DateTime: return Rowset::Type::DateTime;
    case DataType::Text: return Rowset::Type::String;
  }
  std::unreachable();
}

}  // namespace ck::engine::rowsets
