#include "mining/archive.h"

#include "base/error.h"

namespace ck::mining {

void Saver::add(const Value& value) {
  add(value.type());
  switch (value.type()) {
    case DataType::Null: return;
    case DataType::Boolean: return add(value.boolean());
    case DataType::Integer: return add(value.integer());
    case DataType::Double: return add(value.real());
    case DataType::Decimal: return add(value.decimal().to_string());
    case DataType::DateTime: return add(value.date_time().microseconds);
    case DataType::Text: return add(value.text());
  }
}

void Loader::take(Value& value) {
  const auto next = [&](auto part) {
    take(part);
    return part;
  };
  switch (next(DataType::Null)) {
    case DataType::Null: value = {}; return;
    case DataType::Boolean: value = next(false); return;
    case DataType::Integer: value = next(std::int64_t{}); return;
    case DataType::Double: value = next(0.0); return;
    case DataType::Decimal: value = convert(next(std::string()), DataType::Decimal); return;
    case DataType::DateTime: value = DateTime{next(std::int64_t{})}; return;
    case DataType::Text: value = next(std::string()); return;
  }
  fail(ErrorKind::Storage, "A stored mining model is damaged. Process it again.");
}

}  // namespace ck::mining
