#include "source/m/query.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "base/date.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "source/changes/witness.h"
#include "source/folder.h"
#include "source/m/context.h"
#include "source/m/inputs.h"
#include "source/m/library/arguments.h"
#include "source/m/secrets.h"
#include "source/m/table/scan.h"

namespace ck::m {
namespace {

/// Messages quote values, which may be the passwords that the expression uses.
[[noreturn]] void fail_with_place(const Error& error, const Section& section, std::string_view expression) {
  Secrets secrets(section);
  if (error.kind() != ErrorKind::Cancelled) secrets.add(expression);
  fail(error.kind(), "{}", secrets.scrubbed(full_message(error)));
}

/// What the streams of one table share.
struct Load {
  Value table;
  const Section& section;
  std::string expression;
  std::string what;
  std::vector<source::DeclaredColumn> columns;
  std::vector<std::function<Value(const Value&)>> conversions;
  const Job& job;
  bool has_parts = false;
  bool is_row_wise = false;  ///< As in `Inputs::Known`.
  source::Digest question;
  DateTime started;
  Knots& knots;
};

/// Steps may convert to the server's time zone, and read a date without a year as one of this year.
source::Digest in_local_time(source::Digest question, DateTime now) {
  const char* zone = std::getenv("TZ");
  return question.add(zone != nullptr ? zone : "").add(local_offset_minutes(now)).add(to_civil(to_local(now)).year);
}

/// Turns the chunks of a cursor into batches of the model's types. Rows that follow one by one from those of a source
/// change only with them, so they go by its stamp, or by the fingerprint that a server computes.
class LoadStream final : public source::Stream {
 public:
  LoadStream(std::shared_ptr<const Load> load, std::unique_ptr<Cursor> cursor, std::size_t part)
      : load_(std::move(load)),
        cursor_(std::move(cursor)),
        part_(part),
        feed_(load_->is_row_wise ? cursor_->feed() : nullptr) {}

  bool next_into(source::Batch& batch, source::Fingerprint& fingerprint) override {
    if (!feed_ || !feed_->from_server) return Stream::next_into(batch, fingerprint);
    feed_->fingerprint.emplace();
    const bool more = next(batch);
    fingerprint += after_steps(*feed_->fingerprint);
    return more;
  }

  std::optional<source::Fingerprint> probe() override {
    const auto input = feed_ ? feed_->stream->probe() : std::nullopt;
    return input ? std::optional(after_steps(*input)) : std::nullopt;
  }

  source::Stamp stamp() override {
    const source::Stamp input = !feed_ ? source::kNoStamp : feed_->stream ? feed_->stream->stamp() : feed_->stamp;
    if (input == source::kNoStamp) return input;
    return in_local_time(load_->question, load_->started).add(input).stamp();
  }

  bool next(source::Batch& batch) override {
    const Errand errand(load_->job.cancellation, load_->knots);
    try {
      Chunk all;
      for (Chunk chunk; cursor_ && all.rows < kChunkRows / 4; chunk = {}) {
        checkpoint();
        if (!cursor_->next(chunk)) {
          cursor_.reset();
          break;
        }
        all.append(chunk);
      }
      batch.rows = all.rows;
      batch.columns.resize(load_->columns.size());
      for (std::size_t i = 0; i < all.columns.size(); ++i) fill(batch.columns[i], all.columns[i], i);
      count_blanks(batch);
      done_ += all.rows;
      return all.rows > 0;
    } catch (const Error& error) {
      fail_with_place(error, load_->section, load_->expression);
    }
  }

 private:
  /// Other steps make other rows of the same input.
  source::Fingerprint after_steps(source::Fingerprint input) const {
    return {input.rows, input.sum * (load_->question.stamp() | 1)};
  }

  void fill(Column& column, Cells& cells, std::size_t position) const {
    const DataType type = load_->columns[position].type;
    if (cells.column() != nullptr && cells.column()->type == type) {
      column = cells.take_column();
      return;
    }
    column.reset(type == DataType::Null ? DataType::Text : type);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      try {
        const Value value = cells.at(row);
        column.append(type == DataType::Null || value.is(Kind::Binary) ? ck::Value() : convert(value, position));
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled) throw;
        fail(is_catchable(error) ? ErrorKind::Source : error.kind(),
             "The column '{}' has an error in row {}{} of {}: {}", load_->columns[position].name, done_ + row + 1,
             load_->has_parts ? format(" of part {}", part_ + 1) : "", load_->what, full_message(error));
      }
    }
  }

  /// Text is read and written in the model's culture. Other values convert as from any source.
  ck::Value convert(const Value& value, std::size_t position) const {
    const DataType type = load_->columns[position].type;
    const bool spelled = value.kind() <= Kind::Text && value.is(Kind::Text) != (type == DataType::Text);
    if (value.is(Kind::Duration) && type != DataType::Text && type != DataType::DateTime)
      return ck::convert(static_cast<double>(value.microseconds()) / 86'400e6, type);
    ck::Value scalar = (spelled && !value.is_null() ? load_->conversions[position](value) : value).scalar();
    if (scalar.type() == type) return scalar;
    return ck::convert(scalar, type);
  }

  /// The empty lines of a sheet or a text file are rows in M, and nobody wants them in a model.
  void count_blanks(const source::Batch& batch) {
    for (std::size_t row = 0; row < batch.rows && batch.columns.size() > 1; ++row) {
      const auto is_blank = [&](const Column& column) {
        return (!column.nulls.empty() && column.nulls[row] != 0) ||
               (column.type == DataType::Text && column.view().text(row).empty());
      };
      if (std::ranges::all_of(batch.columns, is_blank)) ++blanks_;
    }
    if (cursor_ || blanks_ == 0) return;
    load_->job.emit(
        {.text = format("Of the rows of {}, {} {} blank in every column. Table.SelectRows can leave such rows out.",
                        load_->what, blanks_, blanks_ == 1 ? "is" : "are")});
    blanks_ = 0;
  }

  std::shared_ptr<const Load> load_;
  std::unique_ptr<Cursor> cursor_;
  std::size_t part_;
  std::shared_ptr<Feed> feed_;
  std::size_t done_ = 0;
  std::size_t blanks_ = 0;
};

/// The model's names match in any case.
std::size_t find_column(const Schema& schema, const std::string& name, const std::string& what) {
  if (const auto column = schema.find(name)) return *column;
  const auto found = std::ranges::find(schema.names(), source::name_key(name), source::name_key);
  if (found != schema.names().end()) return found - schema.names().begin();
  fail(ErrorKind::Source, "The column '{}' does not exist in the result of {}, which has: {:.400}.", name, what,
       join(schema.names(), ", "));
}

Type type_for(DataType type) {
  switch (type) {
    case DataType::Boolean: return {Kind::Logical};
    case DataType::Integer: return {Kind::Number, false, "Int64"};
    case DataType::Decimal: return {Kind::Number, false, "Currency"};
    case DataType::Double: return {Kind::Number};
    case DataType::DateTime: return {Kind::DateTime};
    default: return {Kind::Text};
  }
}

/// What is asked of the result of a partition's text.
Request request_for(const Value& result, std::span<const source::DeclaredColumn> columns, const std::string& what) {
  if (!result.is(Kind::Table))
    fail(ErrorKind::Invalid, "The result of {} is of type {}, but a table is needed.", what, to_string(result.kind()));
  Request request{.side_read = false};
  for (const source::DeclaredColumn& column : columns) {
    const std::string& name = column.stored_name.empty() ? column.name : column.stored_name;
    request.columns.push_back({find_column(result.table()->schema(), name, what),
                               column.type == DataType::Null ? DataType::Text : column.type});
  }
  return request;
}

void add_free_names(std::string_view text, std::vector<std::string>& names) {
  try {
    bind_names(*parse(text, ""), [&](Node& node) { names.push_back(node.name); });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): evaluating it reports the fault.
  }
}

}  // namespace

struct Evaluator::State : Context {
  using Context::Context;

  /// What the model says of the rows.
  source::Digest question(const std::string& expression, std::span<const source::DeclaredColumn> columns) const {
    source::Digest digest;
    digest.add(expression).add(closure_of(section, expression)).add(columns);
    return digest.add(section.culture).add(section.collation.description());
  }

  source::Evidence evidence(const source::Digest& question, std::vector<source::File> files) const {
    return {in_local_time(question, started), std::move(files), started};
  }

  const Inputs inputs{*this};
};

Evaluator::Evaluator(Section section, std::map<std::string, std::string> redirections, source::Access access,
                     const Job& job)
    : state_(std::make_unique<State>(std::move(section), std::move(redirections), std::move(access), job)) {}

Evaluator::~Evaluator() = default;

Evaluator::Rows Evaluator::read(const std::string& expression, std::span<const source::DeclaredColumn> columns,
                                const std::string& what) {
  const Errand errand(state_->job.cancellation, state_->knots);
  try {
    Inputs::Known inputs = state_->inputs.of(expression, columns);
    const auto load = std::make_shared<Load>(Load{.table = state_->run(expression, what),
                                                  .section = state_->section,
                                                  .expression = expression,
                                                  .what = what,
                                                  .job = state_->job,
                                                  .started = state_->started,
                                                  .knots = state_->knots});
    const Request request = request_for(load->table, columns, what);
    for (const source::DeclaredColumn& column : columns) {
      load->columns.push_back(column);
      load->conversions.push_back(conversion_to(*state_, type_for(column.type), {}));
    }
    take_concurrency();
    Cursors cursors = load->table.table()->open(request);
    load->has_parts = cursors.size() > 1;
    load->is_row_wise = inputs.is_row_wise;
    if (inputs.is_row_wise || inputs.files) load->question = state_->question(expression, columns);
    bool runs_steps = false;
    Rows rows{.concurrency = take_concurrency()};
    for (std::unique_ptr<Cursor>& cursor : cursors) {
      std::unique_ptr<source::Stream> stream = take_stream(*cursor);
      if (!stream) {
        runs_steps = true;
        state_->connections.expect_side_reads();
        stream = std::make_unique<LoadStream>(load, std::move(cursor), rows.streams.size());
      }
      rows.streams.push_back(std::move(stream));
    }
    if (runs_steps && inputs.files) attest(rows.streams, state_->evidence(load->question, *std::move(inputs.files)));
    return rows;
  } catch (const Error& error) {
    fail_with_place(error, state_->section, expression);
  }
}

source::Stamp Evaluator::stamp(const std::string& expression, std::span<const source::DeclaredColumn> columns) const {
  Inputs::Known inputs = state_->inputs.of(expression, columns);
  if (!inputs.files) return source::kNoStamp;
  return state_->evidence(state_->question(expression, columns), *std::move(inputs.files)).stamp();
}

std::optional<std::vector<Evaluator::Scan>> Evaluator::fold(const std::string& expression,
                                                            std::span<const source::DeclaredColumn> columns,
                                                            const std::string& what) {
  const Errand errand(state_->job.cancellation, state_->knots);
  try {
    const Value result = state_->run(expression, what);
    const Request request = request_for(result, columns, what);
    std::vector<Scan> scans;
    std::shared_ptr<const Scan> last;
    for (const std::unique_ptr<Cursor>& cursor : result.table()->open(request)) {
      const std::shared_ptr<const Scan> scan = scan_of(*cursor);
      if (!scan) return {};
      if (std::exchange(last, scan) != scan) scans.push_back(*scan);
    }
    return scans;
  } catch (const Error& error) {
    fail_with_place(error, state_->section, expression);
  }
}

void Evaluator::connect_by(std::function<std::shared_ptr<source::Source>(const source::Location&)> connect) {
  state_->connections.connect = std::move(connect);
}

std::string Evaluator::show(const std::string& expression) {
  constexpr std::size_t kLongest = std::size_t{1} << 20;
  const Errand errand(state_->job.cancellation, state_->knots);
  try {
    return describe(state_->run(expression, "the text"), kLongest);
  } catch (const Error& error) {
    fail_with_place(error, state_->section, expression);
  }
}

void check_syntax(std::string_view expression) { parse(expression, ""); }

std::vector<std::string> free_names(std::string_view expression) {
  std::vector<std::string> names;
  add_free_names(expression, names);
  return names;
}

std::string text_literal(std::string_view text) {
  std::string escaped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    escaped += text.substr(i).starts_with("#(") ? "#(#)" : text.substr(i, 1);
  }
  return quote(escaped, '"', '"');
}

std::string closure_of(const Section& section, std::string_view expression) {
  const auto positions = member_positions(section);
  std::vector<std::string> names;
  add_free_names(expression, names);
  std::set<std::string> seen;
  std::string text;
  const auto add = [&](std::string_view part) { text += format("{}:{}\n", part.size(), part); };
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    const auto found = positions.find(name);
    if (found == positions.end() || !seen.insert(name).second) continue;
    add(name);
    if (found->second >= section.sources.size()) {
      const std::string& shared = section.expressions[found->second - section.sources.size()].expression;
      add(shared);
      add_free_names(shared, names);
      continue;
    }
    // Who logs in, and with what password, does not change the meaning.
    const DataSource& source = section.sources[found->second];
    add(source.protocol);
    add(source.query);
    for (const auto* settings : {&source.address, &source.options}) {
      for (const auto& [key, value] : *settings) add(format("{}={}", key, value));
    }
  }
  return text;
}

}  // namespace ck::m
