#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dax/function.h"
#include "dax/library.h"

namespace ck::dax {

class Definitions;
struct Function;
class Rowsets;

/// Turns the syntax of one expression into what evaluates it. Its errors are `PlacedError`s.
class Binder {
 public:
  /// The types of references to measures. A calculation item can give one any type.
  enum class MeasureTypes : std::uint8_t { Own, Varying, NumbersAsDoubles };

  struct Setting {
    std::string owner;                     ///< As errors name it. Empty for a query.
    std::optional<tabular::TableId> home;  ///< Where `[Column]` is looked for first.
    Definitions* definitions = nullptr;    ///< Those of the query.
    bool has_own_row = false;              ///< It is a column of `home`.
    bool has_selected_measure = false;
    MeasureTypes measure_types = MeasureTypes::Own;
  };

  /// A row context for its lifetime. One with an `open` heading gets the columns that are named inside it.
  class InRows {
   public:
    InRows(Binder& binder, const Scope& scope, Heading* open = nullptr);
    ~InRows() { binder_.rows_.pop_back(); }
    InRows(const InRows&) = delete;
    InRows& operator=(const InRows&) = delete;

   private:
    Binder& binder_;
  };

  /// Hides the row contexts for its lifetime, as context transition does.
  class AfterTransition {
   public:
    explicit AfterTransition(Binder& binder);
    ~AfterTransition() { binder_.first_row_ = before_; }
    AfterTransition(const AfterTransition&) = delete;
    AfterTransition& operator=(const AfterTransition&) = delete;

   private:
    Binder& binder_;
    std::size_t before_;
  };

  struct Variable {
    std::string name;
    Use use;
    ExpressionPtr definition;
    std::uint32_t instance = 0;  ///< As in `Syntax`.
  };

  Binder(const Library& library, Setting setting);

  const Library& library() const { return library_; }
  const tabular::Model& model() const { return library_.model(); }
  const Setting& setting() const { return setting_; }
  const Scope& own_row() const { return own_row_; }
  Dependencies& dependencies() { return dependencies_; }
  std::vector<Variable>& variables() { return variables_; }
  const std::shared_ptr<const std::string>& owner() const { return owner_; }
  /// That of the innermost row context, or `kNone`.
  std::uint32_t row_slot() const { return rows_.size() > first_row_ ? rows_.back().scope.slot : kNone; }
  static std::uint32_t new_slot();

  ExpressionPtr any(const Syntax& node);
  ExpressionPtr scalar(const Syntax& node);
  ExpressionPtr table(const Syntax& node);
  /// What `any` would give, told without binding.
  bool gives_table(const Syntax& node);
  /// Checks that it exists and has a right number of arguments.
  const Function& function(const Syntax& call) const;

  // references.cpp has these.
  std::optional<tabular::TableId> find_table(const Syntax& node);
  std::optional<tabular::ColumnId> find_column(const Syntax& node);
  /// Fails, saying why the node is no column of the model.
  [[noreturn]] void fail_column(const Syntax& node);
  std::optional<std::size_t> find_field(const Syntax& node, const Heading& heading) const;
  /// A column of a current row. `skipped` row contexts that have it are passed over; `kNone` takes the outermost.
  /// Null if there is none.
  ExpressionPtr find_current(const Syntax& node, std::uint32_t skipped = 0);
  ExpressionPtr find_current(const Field& field, const Syntax& at);
  ExpressionPtr related(const Syntax& node);
  /// Null if the node is none. `is_format` is set for `[_Name FormatString]`.
  const BoundMeasure* find_measure(const Syntax& node, bool* is_format = nullptr);
  /// Notes that the values of all columns with lineage may be read.
  void reads_whole(const Heading& heading);

  [[noreturn]] void fail(const Syntax& node, std::string_view message, ErrorKind kind = ErrorKind::Invalid) const;

 private:
  struct Row {
    Scope scope;
    Heading* open = nullptr;
  };

  ExpressionPtr literal(const Syntax& node, const Value& value);
  ExpressionPtr let(const Syntax& node);
  ExpressionPtr typed(const Syntax& node);
  ExpressionPtr call(const Syntax& node);
  ExpressionPtr name(const Syntax& node);
  ExpressionPtr reference(const Syntax& node);
  ExpressionPtr read_defined(const Syntax& node, const Bound& column);
  ExpressionPtr related(const Syntax& node, tabular::ColumnId column);
  ExpressionPtr read(const Syntax& node, const Variable& variable);
  ExpressionPtr read(const Syntax& node, const Use& use, Field field);
  ExpressionPtr read(const Syntax& node, const Row& row, std::size_t field);
  std::optional<Variable> find_variable(const Syntax& node);
  std::optional<tabular::ColumnId> look_up_column(const Syntax& node);
  std::optional<std::size_t> field_in(const Syntax& node, std::size_t row, bool is_innermost);

  const Library& library_;
  Setting setting_;
  std::shared_ptr<const std::string> owner_;
  Scope own_row_;
  Dependencies dependencies_;
  std::vector<Row> rows_;
  std::size_t first_row_ = 0;  ///< Those before it are hidden.
  std::vector<Variable> variables_;
};

/// What a query defines, and its parameters. Each definition is bound when it is first asked for.
class Definitions {
 public:
  using Parameters = std::map<std::string, Value, std::less<>>;
  using Kind = QuerySyntax::Definition::Kind;

  /// All three outlive it.
  Definitions(const Library& library, std::span<const QuerySyntax::Definition> definitions,
              const Parameters& parameters);

  /// Binds those that nothing has used, so that their errors show too.
  void bind_all();
  /// With a frame for the variables and tables.
  Batch around(const Batch& root) const;

  const Value* find_parameter(std::string_view name) const;
  /// Nothing for the one that is being bound.
  std::optional<Binder::Variable> find_variable(std::string_view name, bool is_quoted);
  const BoundMeasure* find_measure(std::string_view name);
  /// It needs the frame of `around`, which has this slot.
  const Bound* find_column(const Syntax& node);
  std::uint32_t slot() const { return slot_; }
  std::span<const QuerySyntax::Definition> all() const { return definitions_; }

  const Rowsets* rowsets = nullptr;  ///< For the INFO functions.

 private:
  std::optional<std::size_t> find(Kind kind, std::string_view name) const;
  const ExpressionPtr& bind(std::size_t index);

  const Library& library_;
  std::span<const QuerySyntax::Definition> definitions_;
  const Parameters& parameters_;
  std::map<std::pair<Kind, std::string>, std::size_t> places_;
  std::uint32_t slot_ = Binder::new_slot();
  std::shared_ptr<std::vector<ExpressionPtr>> expressions_;
  std::vector<BoundMeasure> measures_;
  std::vector<Bound> columns_;
  std::vector<std::string> binding_;
};

/// Names of DAX ignore case.
bool is_same_name(std::string_view one, std::string_view other);

}  // namespace ck::dax
