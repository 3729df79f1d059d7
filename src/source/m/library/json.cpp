#include <nlohmann/json.hpp>

#include "source/base64.h"
#include "source/m/binary.h"
#include "source/m/library/arguments.h"
#include "source/m/library/families.h"

namespace ck::m {
namespace {

using Json = nlohmann::json;

class Builder final : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(const Call& call) : call_(call) {}

  Value result() const { return open_.front().values.front(); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override {
    return add(value > INT64_MAX ? Value(Decimal{value}) : Value(value));
  }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool key(std::string& name) override {
    open_.back().names.push_back(std::move(name));
    return true;
  }
  bool end_object() override {
    return close(Value::record(std::move(open_.back().names), std::move(open_.back().values)));
  }
  bool end_array() override { return close(Value::list(std::move(open_.back().values))); }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view words = error.what();
    throw Failure("DataFormat.Error", format("The text is not JSON: {:.300}.", words.substr(words.find("] ") + 2)));
  }

 private:
  struct Open {
    std::vector<std::string> names;
    std::vector<Value> values;
  };

  bool add(Value value) {
    open_.back().values.push_back(std::move(value));
    return true;
  }
  bool open() {
    call_.poll();
    if (open_.size() > kMaxNesting) fail(ErrorKind::Limit, "The JSON nests more than {} levels deep.", kMaxNesting);
    open_.emplace_back();
    return true;
  }
  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }

  const Call& call_;
  std::vector<Open> open_{1};
};

void write(const Value& value, std::string& out) {
  checkpoint();
  if (out.size() > kMaxBinaryBytes)
    fail(ErrorKind::Limit, "The JSON would be longer than {} MB.", kMaxBinaryBytes >> 20);
  if (value.is(Kind::Table)) return write(records_of(*value.table()), out);
  if (value.is(Kind::Binary)) return write(source::to_base64(value.bytes()), out);
  if (value.is(Kind::Date) || value.is(Kind::DateTime))
    return write(to_text(value.scalar()).substr(0, value.is(Kind::Date) ? 10 : 26), out);
  if (value.is(Kind::List) || value.is(Kind::Record)) {
    const bool named = value.is(Kind::Record);
    out += named ? '{' : '[';
    for (std::size_t i = 0; i < (named ? value.record().size() : value.list().size()); ++i) {
      if (i > 0) out += ',';
      if (named) write(value.record().names()[i], out);
      if (named) out += ':';
      write(named ? value.record().at(i) : value.list().at(i), out);
    }
    out += named ? '}' : ']';
  } else if (value.is(Kind::Text)) {
    out += Json(value.text()).dump(-1, ' ', false, Json::error_handler_t::replace);
  } else if (value.kind() <= Kind::Number && !describe(value).contains('#')) {
    out += describe(value);
  } else {
    fail(ErrorKind::Unsupported, "The value {} cannot be written as JSON. Convert it to text first.", describe(value));
  }
}

}  // namespace

void add_json(Library& library) {
  library.add("Json.Document(jsonText, optional encoding as number)", [](const Call& call) {
    Builder builder(call);
    Json::sax_parse(decode_text(call[0], call[1]), &builder);
    return builder.result();
  });
  library.add("Json.FromValue(value)", [](const Call& call) {
    std::string text;
    write(call[0], text);
    return Value::binary(std::move(text));
  });
}

}  // namespace ck::m
