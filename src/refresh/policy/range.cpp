#include "refresh/policy/range.h"

#include "base/date.h"
#include "model/cube/annotations.h"
#include "model/tabular/json.h"

namespace ck::refresh::policy {
namespace {

void write_span(Span span, json::Value& object) {
  object.add("from", json::string(to_iso(span.from)));
  object.add("to", json::string(to_iso(span.to)));
}

Span read_span(const json::Value& object) {
  const auto from = parse_iso(object.required("from").string());
  const auto to = parse_iso(object.required("to").string());
  if (const auto span = from && to ? span_of({*from, *to}) : std::nullopt) return *span;
  object.reject("'from' and 'to' must be days, in that order.");
}

}  // namespace

std::string Range::write() const {
  json::Value object = json::object();
  object.add("column", json::string(column));
  object.add("by", json::string(std::string(to_string(by))));
  if (span) write_span(*span, object);
  if (!expired.empty()) write_span(expired, object.add("expired", json::object()));
  return json::write(object, false);
}

std::optional<Range> range_of(const Part& part) {
  const std::string* text = part.annotations.find(assl::kRange);
  if (text == nullptr) return std::nullopt;
  try {
    const json::Value object = json::parse(*text);
    object.allow_only({"column", "by", "from", "to", "expired"});
    Range range{object.required("column").string(),
                static_cast<Grain>(object.required("by").choice({"day", "month", "quarter", "year"}))};
    if (object.find("from") != nullptr || object.find("to") != nullptr) range.span = read_span(object);
    if (const json::Value* expired = object.find("expired")) range.expired = read_span(*expired);
    return range;
  } catch (const Error& error) {
    fail(ErrorKind::Invalid, "The annotation {} of {} cannot be read. {}", assl::kRange, part.describe(), error.what());
  }
}

}  // namespace ck::refresh::policy
