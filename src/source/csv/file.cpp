#include "source/csv/file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>

#include "base/date.h"
#include "base/text.h"
#include "source/csv/records.h"
#include "source/csv/values.h"
#include "source/folder.h"

namespace ck::source::csv {
namespace {

constexpr std::size_t kBatchRows = 2048;
constexpr int kMaxTitleRows = 30;
constexpr std::array kSeparators = {',', ';', '\t', '|'};

void require_utf8(std::string_view text, std::uint64_t line, const std::string& path) {
  if (!is_utf8(text)) fail(ErrorKind::Source, "Line {} of '{}' is not UTF-8. Save the file as CSV UTF-8.", line, path);
}

std::unique_ptr<Records> rows_below(const Layout& layout, const std::string& path) {
  auto records = std::make_unique<Records>(path, layout.separator, true);
  while (records->line() < layout.header_line && records->next()) continue;
  records->set_forgiving(false);
  return records;
}

bool is_null(const Cell& cell, DataType type) {
  if (type == DataType::Text) return cell.text.empty() && !cell.quoted;
  const std::string_view text = trim(cell.text);
  return type == DataType::Null || text.empty() || text == "NULL" || text == "\\N";
}

/// A row that says "Total", and besides holds only numbers.
bool looks_like_totals(const std::vector<Cell>& cells) {
  static constexpr std::array<std::string_view, 7> kLabels = {"total", "totals", "grand total", "sum",
                                                              "summe", "gesamt", "totaal"};
  const auto label = std::ranges::find_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
  if (label->text.front() <= '9') return false;  // Most rows end here.
  const std::string_view text = label->text.substr(0, label->text.find(':'));
  if (std::ranges::none_of(kLabels, [&](std::string_view word) { return equals_ignoring_case(word, text); }))
    return false;
  return cells.size() > 1 && std::all_of(label + 1, cells.end(), [](const Cell& cell) {
           return cell.text.empty() || readings(cell.text, DataType::Decimal) != Readings{};
         });
}

/// False if the text is anything but the usual spelling of a whole number.
bool append_plain_integer(std::string_view text, Column& column) {
  std::int64_t integer = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), integer);
  if (fault != std::errc{} || end != text.end() || (text.size() > 1 && text.front() == '0')) return false;
  column.integers.push_back(integer);
  if (!column.nulls.empty()) column.nulls.push_back(0);
  return true;
}

class Reader final : public Stream {
 public:
  Reader(std::string path, std::shared_ptr<const Declaration> declaration, std::vector<std::string> columns,
         const Job& job)
      : path_(std::move(path)), declaration_(std::move(declaration)), wanted_(std::move(columns)), job_(job) {}

  bool next(Batch& batch) override {
    job_.cancellation.poll();
    if (fields_.empty()) open();
    batch.rows = 0;
    batch.columns.resize(selected_.size());
    for (std::size_t i = 0; i < selected_.size(); ++i) {
      const DataType type = selected_[i]->type;
      batch.columns[i].reset(type == DataType::Null ? DataType::Text : type);
    }
    while (batch.rows < kBatchRows && next_row()) {
      for (std::size_t i = 0; i < selected_.size(); ++i) append(*selected_[i], batch.columns[i]);
      ++batch.rows;
    }
    return batch.rows > 0;
  }

 private:
  struct Field {
    std::size_t position = 0;
    DataType type = DataType::Text;
    std::optional<std::size_t> convention;  ///< In `Readings`, once a value has settled it.
    std::string evidence;                   ///< That value and its line.
  };

  void open() {
    layout_ = find_layout(path_, *declaration_);
    std::unordered_map<std::string, std::vector<std::size_t>> positions;
    for (const std::string& name : layout_.names) {
      const auto declared = declaration_->types.find(name_key(name));
      positions[name_key(name)].push_back(fields_.size());
      fields_.push_back({fields_.size(), declared == declaration_->types.end() ? DataType::Text : declared->second});
    }
    for (const std::string& name : wanted_) {
      const std::vector<std::size_t>& found = positions[name_key(name)];
      if (found.size() != 1) {
        fail(ErrorKind::Source, "The column '{}' {} '{}', whose header at line {} names: {:.300}.", name,
             found.empty() ? "does not exist in" : "occurs twice in", path_, layout_.header_line,
             join(layout_.names, ", "));
      }
      selected_.push_back(&fields_[found.front()]);
    }
    check_title_rows();
    records_ = rows_below(layout_, path_);
  }

  bool next_row() {
    while (records_ && records_->next()) {
      const std::vector<Cell>& cells = records_->cells();
      // Files that were joined end to end repeat their header.
      if (cells.size() > 1 && std::ranges::equal(cells, layout_.names, {}, &Cell::text)) continue;
      if (cells.size() != fields_.size()) {
        fail(ErrorKind::Source,
             "Line {} of '{}', which begins with '{:.60}', has {} fields where the header has {}. A value that holds "
             "{:?} needs quotes.",
             records_->line(), path_, cells.front().text, cells.size(), fields_.size(), layout_.separator);
      }
      totals_line_ = looks_like_totals(cells) ? records_->line() : 0;
      if (rows_++ == 0) check_first_row();
      return true;
    }
    records_.reset();
    if (totals_line_ != 0 && rows_ > 1) {
      fail(ErrorKind::Source,
           "Line {} of '{}' looks like a row of totals, which would be counted twice. Remove it or, if it is data, "
           "move it up.",
           totals_line_, path_);
    }
    return false;
  }

  /// The first number, date or boolean of the row that is not one. Null if there is none.
  const Field* find_unreadable(const std::vector<Cell>& cells) const {
    const auto found = std::ranges::find_if(fields_, [&](const Field& field) {
      const Cell& cell = cells[field.position];
      return field.type != DataType::Text && !is_null(cell, field.type) &&
             readings(trim(cell.text), field.type) == Readings{};
    });
    return found == fields_.end() ? nullptr : &*found;
  }

  /// A row of units below the header shows in its numbers and dates, also when only text columns are read.
  void check_first_row() const {
    const Field* field = find_unreadable(records_->cells());
    if (field != nullptr && !declaration_->borrowed) fail_unreadable(*field);
  }

  /// Sorting a sheet can move its header in among the data.
  void check_title_rows() const {
    for (Records title(path_, layout_.separator, true); title.next() && title.line() < layout_.header_line;) {
      const std::vector<Cell>& cells = title.cells();
      const auto has_value = [&](const Field& field) {
        return field.type != DataType::Text && !is_null(cells[field.position], field.type);
      };
      if (cells.size() == fields_.size() && find_unreadable(cells) == nullptr &&
          std::ranges::any_of(fields_, has_value)) {
        fail(ErrorKind::Source,
             "Line {} of '{}' looks like data, but is above the header at line {}. Move the header to the top.",
             title.line(), path_, layout_.header_line);
      }
    }
  }

  void append(Field& field, Column& column) {
    const Cell& cell = records_->cells()[field.position];
    if (field.type == DataType::Integer && append_plain_integer(cell.text, column)) return;
    if (is_null(cell, field.type)) return column.append(Value());
    if (field.type != DataType::Text) return column.append(value(field, trim(cell.text)));
    require_utf8(cell.text, records_->line(), path_);
    column.append_text(cell.text);
  }

  Value value(Field& field, std::string_view text) {
    if (declaration_->borrowed && field.type == DataType::Integer && text.size() > 1 && text.front() == '0') {
      fail_value(
          field,
          "may be a code, which would lose its leading zero as a number. Declare its table in the data source view");
    }
    // The usual spellings go first, for speed.
    if (field.type == DataType::Decimal && field.convention == 0) {
      if (const auto number = Decimal::parse(text)) return *number;
    } else if (field.type == DataType::DateTime) {
      if (const auto moment = parse_iso(text)) return *moment;
    }
    Readings both = readings(text, field.type);
    if (both == Readings{}) fail_unreadable(field);
    Value& chosen = both[both[0] == both[1] ? 0 : convention(field, both)];
    if (chosen.type() != DataType::Text) return std::move(chosen);
    auto number = exact_number(chosen.text(), field.type);
    if (!number) fail_unreadable(field);
    return std::move(*number);
  }

  /// One convention holds for a whole column. A value that only one of them can read settles it.
  std::size_t convention(Field& field, const Readings& both) {
    if (!field.convention) {
      const bool plain_point = layout_.separator == ',' && field.type != DataType::DateTime &&
                               !records_->cells()[field.position].text.contains(',');
      if (!settle(field, both, *records_, plain_point)) search_evidence(field);
    }
    if (!field.convention) {
      fail_value(
          field,
          field.type == DataType::DateTime
              ? "may have the day or the month first, and no other value of the column tells. Write dates as 2024-01-31"
              : format("may be {} or {}, and no other value of the column tells. Write numbers without thousands "
                       "separators, "
                       "in a file that has commas between fields and points before decimals",
                       both[0].text(), both[1].text()));
    }
    if (both[*field.convention].is_null()) {
      fail_value(field, format("is written in another way than {}. Use one way throughout the column", field.evidence));
    }
    return *field.convention;
  }

  static bool settle(Field& field, const Readings& both, const Records& records, bool prefer_first = false) {
    if (both[0].is_null() == both[1].is_null() && !prefer_first) return false;
    field.convention = both[0].is_null() ? 1 : 0;
    field.evidence = format("'{:.60}' at line {}", records.cells()[field.position].text, records.line());
    return true;
  }

  void search_evidence(Field& field) const {
    for (const auto records = rows_below(layout_, path_); records->next();) {
      job_.cancellation.poll();
      if (records->cells().size() != fields_.size()) continue;
      if (settle(field, readings(trim(records->cells()[field.position].text), field.type), *records)) return;
    }
  }

  [[noreturn]] void fail_unreadable(const Field& field) const {
    const std::string_view wanted = field.type == DataType::DateTime
                                        ? "a date such as 2024-01-31, with four digits for the year"
                                    : field.type == DataType::Boolean ? "true or false"
                                    : field.type == DataType::Integer ? "a whole number with all its digits"
                                                                      : "a number such as -1234.5";
    fail_value(field, format("is not {}, which the model declares. Correct it, or leave the field empty", wanted));
  }

  [[noreturn]] void fail_value(const Field& field, std::string_view fault) const {
    const std::string_view text = records_->cells()[field.position].text;
    require_utf8(text, records_->line(), path_);
    fail(ErrorKind::Source, "The value '{:.100}' in column '{}' at line {} of '{}' {}.", text,
         layout_.names[field.position], records_->line(), path_, fault);
  }

  std::string path_;
  std::shared_ptr<const Declaration> declaration_;
  std::vector<std::string> wanted_;
  const Job& job_;
  Layout layout_;
  std::vector<Field> fields_;
  std::vector<Field*> selected_;
  std::unique_ptr<Records> records_;
  std::uint64_t rows_ = 0;
  std::uint64_t totals_line_ = 0;
};

}  // namespace

Layout find_layout(const std::string& path, const Declaration& declaration) {
  Layout best;
  std::pair<std::size_t, std::size_t> best_score;
  for (const char separator : kSeparators) {
    Records records(path, separator, true);
    bool first = true;
    for (int row = 0; row < kMaxTitleRows && records.next(); ++row) {
      const std::vector<Cell>& cells = records.cells();
      if (equals_ignoring_case(cells.front().text.substr(0, 4), "sep=")) continue;
      std::vector<std::string> known;
      for (const Cell& cell : cells) {
        if (!is_utf8(cell.text)) continue;
        if (std::string key = name_key(cell.text); declaration.types.contains(key)) known.push_back(std::move(key));
      }
      std::ranges::sort(known);
      const auto matches = static_cast<std::size_t>(std::ranges::unique(known).begin() - known.begin());
      // The first row is the header unless a later one has more of the names. One name of some other table is no proof.
      const bool counts = first || matches > (declaration.borrowed ? 1 : 0);
      const std::pair score(matches, first ? cells.size() : 0);
      first = false;
      if (!counts || score <= best_score) continue;
      best_score = score;
      best = {separator, records.line()};
      for (const Cell& cell : cells) best.names.emplace_back(cell.text);
    }
  }
  if (best.names.empty())
    fail(ErrorKind::Source, "The file '{}' is empty: it has not even a header. Export it again.", path);
  for (const std::string& name : best.names) require_utf8(name, best.header_line, path);
  return best;
}

std::vector<std::string> find_header(const std::string& path) {
  Declaration found;
  for (const char separator : kSeparators) {
    Records records(path, separator, true);
    Declaration above;
    bool confirmed = false;
    for (int row = 0; row < kMaxTitleRows && records.next(); ++row) {
      const std::vector<Cell>& cells = records.cells();
      confirmed = above.types.size() > 1 && above.types.size() == cells.size();
      if (confirmed) break;
      above.types.clear();
      for (const Cell& cell : cells) {
        // A row with numbers in it is data.
        if (!cell.text.empty() && is_utf8(cell.text) && readings(cell.text, DataType::Decimal) == Readings{})
          above.types.emplace(name_key(cell.text), DataType::Text);
      }
      if (above.types.size() != cells.size()) above.types.clear();
    }
    if (confirmed && above.types.size() > found.types.size()) found = std::move(above);
  }
  return find_layout(path, found).names;
}

std::unique_ptr<Stream> read(std::string path, std::shared_ptr<const Declaration> declaration,
                             std::vector<std::string> columns, const Job& job) {
  return std::make_unique<Reader>(std::move(path), std::move(declaration), std::move(columns), job);
}

}  // namespace ck::source::csv
