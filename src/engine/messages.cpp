// The small operations on requests, responses and rowsets.

#include <algorithm>

#include "base/memory.h"
#include "base/text.h"
#include "base/xml_access.h"
#include "dmx/statement.h"
#include "engine/connection.h"
#include "engine/request.h"
#include "engine/response.h"
#include "model/tabular/json.h"

namespace ck::engine {
namespace {

/// For the slips that published scripts, and scripts that paste IDs into a template, are known for.
std::string_view advice_on_markup(std::string_view text) {
  constexpr auto kEnd = std::string_view::npos;
  for (std::size_t at = text.find("xmlns"); at != kEnd; at = text.find("xmlns", at)) {
    at = text.find_first_of("\"'", at);
    if (at != kEnd) at = text.find(text[at], at + 1);
    if (at != kEnd && text.substr(at + 1).starts_with(';')) {
      return R"( Remove the ';' after the namespace: the form is xmlns="...">.)";
    }
  }
  for (std::size_t at = text.find('&'); at != kEnd; at = text.find('&', at + 1)) {
    if (!text.substr(at, 10).contains(';')) return " Outside CDATA, write each & as &amp;.";
  }
  // As in a query's `a < b`, `a <= b`, `a <> b` or `a<5`.
  for (std::size_t at = text.find('<'); at != kEnd; at = text.find('<', at + 1)) {
    if (text.substr(at + 1, 1).find_first_of(" =>'0123456789") == 0)
      return " Outside CDATA, write each < in text as &lt;.";
  }
  return "";
}

}  // namespace

std::size_t Rowset::column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) fail(ErrorKind::NotFound, "The rowset has no column '{}'.", name);
  return found - columns.begin();
}

bool Statement::is_command() const {
  return trim(text).starts_with('<') || json::is_json(text) || dmx::is_change(text);
}

bool Command::only_discovers() const {
  const auto discovers = [](const xml::Element& child) { return child.name == "Discover"; };
  return element.name == "Batch" && !element.children.empty() && std::ranges::all_of(element.children, discovers);
}

std::string_view Properties::get(std::string_view name) const {
  for (const auto& [key, value] : items_) {
    if (equals_ignoring_case(key, name)) return value;
  }
  return {};
}

void Properties::set(std::string_view name, std::string_view value) {
  constexpr std::size_t kMaxProperties = 500;
  std::pair<std::string, std::string> item(name, value);
  std::erase_if(items_, [&](const auto& old) { return equals_ignoring_case(old.first, item.first); });
  if (items_.size() == kMaxProperties) fail(ErrorKind::Limit, "A request may have {} properties.", kMaxProperties);
  if (!item.second.empty()) items_.push_back(std::move(item));
}

bool read_flag(std::string_view text, std::string_view name, bool otherwise) {
  text = trim(text);
  if (text.empty()) return otherwise;
  if (text == "1" || equals_ignoring_case(text, "true")) return true;
  if (text == "0" || equals_ignoring_case(text, "false")) return false;
  fail(ErrorKind::Invalid, "{} must be true or false, not '{:.100}'.", name, text);
}

std::int64_t read_number(std::string_view text, std::string_view name, std::int64_t otherwise) {
  if (trim(text).empty()) return otherwise;
  if (const auto number = try_convert(text, DataType::Integer)) return number->integer();
  fail(ErrorKind::Invalid, "{} must be a number, not '{:.100}'.", name, text);
}

const std::vector<xml::Element>& list_items(const xml::Element& method, std::string_view outer, std::string_view list) {
  const xml::Element* holder = method.child(outer);
  if (holder == nullptr) return method.items(outer);
  for (const xml::Element& child : holder->children) {
    if (&child != holder->child(list)) {
      fail(ErrorKind::Invalid, "{} at line {} must hold one {} and nothing else.", outer, holder->line, list);
    }
  }
  return holder->items(list);
}

Discover read_discover(const xml::Element& method) {
  Discover discover{std::string(trim(required_child(method, "RequestType").text))};
  for (const xml::Element& restriction : list_items(method, "Restrictions", "RestrictionList")) {
    std::vector<std::string>& values = discover.restrictions[restriction.name];
    if (restriction.children.empty()) values.push_back(restriction.text);
    for (const xml::Element& value : restriction.children) values.push_back(value.text);
  }
  return discover;
}

xml::Element parse_request(std::string_view text) {
  try {
    return xml::parse(text);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Syntax) throw;
    fail(ErrorKind::Syntax, "{}{}", error.what(), advice_on_markup(text));
  }
}

Response Response::fault(const Error& error) { return {.shape = Shape::Fault, .results = {{.error = error}}}; }

const Error* Response::error() const {
  for (const Result& result : results) {
    if (result.error) return &*result.error;
  }
  return nullptr;
}

std::vector<std::string> Response::warnings() const {
  std::vector<std::string> all;
  for (const Result& result : results) {
    for (const Warning& warning : result.warnings) all.push_back(warning.text);
  }
  return all;
}

const Response& Response::checked() const {
  if (const Error* first = error()) throw *first;
  return *this;
}

const Rowset& Response::rowset() const {
  if (checked().results.empty() || !results[0].rowset) fail(ErrorKind::Invalid, "The answer is not a rowset.");
  return *results[0].rowset;
}

const mdx::CellSet& Response::cellset() const {
  if (checked().results.empty() || !results[0].cellset) fail(ErrorKind::Invalid, "The answer is not a cellset.");
  return *results[0].cellset;
}

Response Connection::subscribe(const Request&, const Job&, RowSink&) {
  fail(ErrorKind::NotFound, "No server is running on this data folder, so there is nothing to trace.");
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::Limit, memory::shortage_message()};
  } catch (const std::exception& error) {
    return {ErrorKind::Internal, format("Internal error: {}.", error.what())};
  }
}

}  // namespace ck::engine
