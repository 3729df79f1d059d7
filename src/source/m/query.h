#pragma once

// Power Query's language M, as a source of rows.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/source.h"

namespace ck::m {

/// A structured data source, which M text names like a shared expression.
struct DataSource {
  std::string name;
  std::string protocol;                           ///< `tds`, `postgresql`, `odbc`, `file`, `folder`, `http`...
  std::map<std::string, std::string> address;     ///< `server`, `database`, `path`... Nested names are joined by dots.
  std::string query;                              ///< Of `connectionDetails`.
  std::map<std::string, std::string> options;     ///< Likewise flattened.
  std::map<std::string, std::string> credential;  ///< `AuthenticationKind`, `Username`, `Password`...
  source::Properties properties;
  bool is_given = false;  ///< One command gave its address, so no redirection replaces it.
  bool operator==(const DataSource&) const = default;
};

/// What the M text of one model can refer to.
struct Section {
  struct Shared {
    std::string name;
    std::string expression;
    bool operator==(const Shared&) const = default;
  };
  /// Shared expressions and parameters, then the tables that have one M partition, under their own names.
  std::vector<Shared> expressions;
  std::vector<DataSource> sources;
  std::string culture = "en-US";  ///< For converting text.
  Collation collation;
  bool operator==(const Section&) const = default;
};

/// Evaluates the partitions of one refresh, which share connections and the values of shared expressions.
/// Safe for any number of threads.
class Evaluator {
 public:
  /// `redirections` holds URLs by the name of a data source, or of a server that the text names. The key "" replaces
  /// all other databases. The job outlives the evaluator, and the evaluator its streams.
  Evaluator(Section section, std::map<std::string, std::string> redirections, source::Access access, const Job& job);
  ~Evaluator();

  struct Rows {
    std::vector<std::unique_ptr<source::Stream>> streams;
    std::size_t concurrency = 0;  ///< As `source::Source::concurrency`.
  };
  /// The named columns of the table that the text gives, in that order. The declared types are those that the caller
  /// converts to; a batch may have others. `what` names the text in errors.
  Rows read(const std::string& expression, std::span<const source::DeclaredColumn> columns, const std::string& what);
  /// A stamp for those rows that is had without evaluating, which would open files. Only a text that reads nothing but
  /// files, by paths that it spells out, has one. Streams that run its steps have the same.
  source::Stamp stamp(const std::string& expression, std::span<const source::DeclaredColumn> columns) const;
  /// Some rows that one query of a database gives.
  struct Scan {
    source::Source* source = nullptr;
    source::Query query;
    std::shared_ptr<const sql::Expression> condition;  ///< As for `source::Source::read_where`, or null.
  };
  /// The same rows, unread. Nothing if the text has a step that the databases cannot do.
  std::optional<std::vector<Scan>> fold(const std::string& expression, std::span<const source::DeclaredColumn> columns,
                                        const std::string& what);
  /// Before any other call: where sources come from, instead of being opened. A location with no URL is Parquet files.
  void connect_by(std::function<std::shared_ptr<source::Source>(const source::Location&)> connect);

  /// The value of the text, written as M.
  std::string show(const std::string& expression);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Fails with the line, the column and the cause unless the text parses.
void check_syntax(std::string_view expression);

/// The names that the text uses and does not declare. Text that does not parse has none.
std::vector<std::string> free_names(std::string_view expression);
/// A text as M writes it. With `#` before it, it is a name.
std::string text_literal(std::string_view text);

/// The shared expressions and data sources that the text reads, directly or not, as text. While it stays the same, so
/// does the meaning of the expression. Text that does not parse reads none.
std::string closure_of(const Section& section, std::string_view expression);

}  // namespace ck::m
