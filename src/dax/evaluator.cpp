#include "dax/evaluator.h"

#include <array>
#include <type_traits>
#include <utility>

#include "base/date.h"
#include "base/stack.h"
#include "dax/filters.h"
#include "dax/frame.h"
#include "dax/library.h"
#include "scan/accumulator.h"

namespace ck::dax {
namespace {

/// Thrown by `Batch::reserve` to the nearest expression that can take its lanes in pieces.
struct Split {
  std::uint64_t rows;
};

/// Some lanes of a batch. If that takes note of failures, this takes its own.
struct Part {
  Part(const Batch& whole, std::span<const std::uint32_t> lanes)
      : batch(whole.pick(lanes)), failures(whole.failures != nullptr ? lanes.size() : 0) {
    if (whole.failures != nullptr) batch.failures = &failures;
  }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;

  Batch batch;
  std::vector<std::uint8_t> failures;
};

SharedIndices identities_of(const Cells& cells, const semantic::Reader& reader) {
  return identities(cells.values(reader));
}

void distinguish_by_filters(const semantic::Context& context, const SortedSet<tabular::TableId>& tables,
                            bool every_table, const semantic::Reader& reader, std::vector<SharedIndices>& numbers) {
  const auto add = [&](const std::vector<semantic::Filter>& filters) {
    for (const semantic::Filter& filter : filters) numbers.push_back(filter.tuples.set_of);
  };
  if (every_table || tables.contains(kEveryTable)) {
    add(context.filters);
  } else if (std::ranges::any_of(context.filters, [](const auto& filter) { return filter.tuples.set_of != nullptr; })) {
    for (const tabular::TableId table : tables) add(reader.reaching(table, context));
  }
}

/// By the rows that context transition would turn into filters, but for those on the `hidden` columns.
void distinguish_by_rows(const Batch& batch, std::span<const tabular::ColumnId> hidden,
                         std::vector<SharedIndices>& numbers) {
  const tabular::Model& model = batch.model();
  for (FrameView view(batch); view && view.get<TransitionFrame>() == nullptr; view.next()) {
    const auto* rows = view.get<RowFrame>();
    if (rows == nullptr || view.frame()->lanes == 1) continue;
    for (const Lineage& lineage : lineages_of(model, *rows->scope.heading)) {
      const tabular::ColumnId whole = model.table_of(lineage.column).row_number;
      if (std::ranges::contains(hidden, lineage.column) || std::ranges::contains(hidden, whole)) continue;
      const Cells cells = current_cells(view, lineage.field);
      numbers.push_back(lineage.is_row ? cells.rows() : identities_of(cells, batch.reader()));
    }
  }
}

void distinguish_by_selections(const Batch& batch, std::vector<SharedIndices>& numbers) {
  for (FrameView view(batch); view; view.next()) {
    if (view.frame()->lanes == 1) continue;
    if (view.get<RowFrame>() != nullptr) numbers.push_back(current_sets(view));
    if (view.get<SelectionFrame>() != nullptr) numbers.push_back(share(view.lanes()));
  }
}

void distinguish_by_use(const Batch& batch, const Use& use, std::vector<SharedIndices>& numbers) {
  FrameView view(batch);
  view.seek(use.slot);
  if (view.frame()->lanes == 1) return;
  const auto* variables = view.get<VariableFrame>();
  const bool is_table =
      variables != nullptr && (!variables->definitions || (*variables->definitions)[use.index]->is_table);
  // A variable that fails may be in a branch that is not taken.
  const bool is_read = succeeds(
      [&] { numbers.push_back(is_table ? read_tables(batch, use).set_of : identities(read_values(batch, use))); });
  if (!is_read) numbers.push_back(share(view.lanes()));
}

template <typename Result>
Result evaluate(const Batch& batch, const Expression& expression);

template <typename Result>
Result in_pieces(const Batch& batch, const Expression& expression, std::size_t pieces) {
  std::vector<Result> parts;
  std::vector<std::size_t> sizes;
  std::uint64_t rows = 0;
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const std::size_t first = batch.lanes() * piece / pieces;
    const Indices lanes = scan::sequence(batch.lanes() * (piece + 1) / pieces - first, first);
    parts.push_back(evaluate<Result>(batch.pick(lanes), expression));
    sizes.push_back(lanes.size());
    if constexpr (std::is_same_v<Result, Tables>) batch.reserve(rows += parts.back().rows());
  }
  if constexpr (std::is_same_v<Result, Tables>) {
    return concatenate(parts, sizes, batch.reader());
  } else {
    return concatenate(parts);
  }
}

template <typename Result>
Result run(const Batch& batch, const Expression& expression) {
  try {
    if constexpr (std::is_same_v<Result, Tables>) {
      return expression.tables(batch);
    } else {
      return expression.values(batch);
    }
  } catch (const Error& error) {
    const bool wants_place = error.kind() == ErrorKind::Invalid || error.kind() == ErrorKind::Limit;
    if (!wants_place || dynamic_cast<const PlacedError*>(&error) != nullptr) throw;
    throw PlacedError(error.kind(), error.what(), expression.position, expression.traits->owner.get(),
                      expression.traits->function);
  }
}

template <typename Result>
Result run_within_bounds(const Batch& batch, const Expression& expression) {
  // Tables would be put together again, so a scalar further out is the better one to split.
  if (!expression.traits->handles_tables || batch.lanes() == 1 ||
      (expression.is_table && batch.evaluator().can_split())) {
    return run<Result>(batch, expression);
  }
  std::uint64_t rows = 0;
  try {
    const Evaluator::Splitting splitting(batch.evaluator(), true);
    return run<Result>(batch, expression);
  } catch (const Split& split) {
    rows = split.rows;
  }
  const Evaluator::Splitting splitting(batch.evaluator(), false);
  return in_pieces<Result>(batch, expression, std::min<std::uint64_t>(batch.lanes(), 2 * rows / kBatchRows));
}

template <typename Result>
Result run_with_siblings(const Batch& batch, const Expression& expression) {
  const std::vector<Total>& totals = expression.traits->totals;
  const auto is_known = [&](const Total& total) { return std::ranges::contains(batch.siblings->totals, total); };
  if (totals.size() < 2 ||
      (batch.siblings && is_same(*batch.siblings->filters, batch.filters) && std::ranges::all_of(totals, is_known))) {
    return run_within_bounds<Result>(batch, expression);
  }
  Batch with_siblings = batch;
  with_siblings.siblings = std::make_shared<Siblings>(totals, batch.filters);
  return run_within_bounds<Result>(with_siblings, expression);
}

template <typename Result>
Result evaluate(const Batch& batch, const Expression& expression) {
  const Traits& traits = *expression.traits;
  if (stack_is_low()) {
    fail(ErrorKind::Limit, "The DAX expression, with the measures and variables that it uses, nests too deeply.");
  }
  batch.reader().job().cancellation.poll();
  if (batch.lanes() == 1) return run_with_siblings<Result>(batch, expression);
  if (!batch.reader().settings().bulk_evaluation && !traits.reference) {
    const Evaluator::Splitting splitting(batch.evaluator(), false);
    return in_pieces<Result>(batch, expression, batch.lanes());
  }
  if (traits.handles_tables && traits.shares_lanes) {
    std::vector<SharedIndices> numbers;
    distinguish(batch, traits, nullptr, numbers);
    const semantic::LaneClasses classes = group(numbers, batch.lanes());
    if (classes.firsts.size() < batch.lanes()) {
      Part part(batch, classes.firsts);
      const auto result = run_with_siblings<Result>(part.batch, expression);
      for (std::size_t lane = 0; !part.failures.empty() && lane < batch.lanes(); ++lane)
        (*batch.failures)[lane] |= part.failures[classes.class_of[lane]];
      if constexpr (std::is_same_v<Result, Tables>) {
        return result.pick_lanes(classes.class_of);
      } else {
        return result.pick(classes.class_of);
      }
    }
  }
  return run_with_siblings<Result>(batch, expression);
}

}  // namespace

Evaluator::Splitting::Splitting(Evaluator& evaluator, bool can_split)
    : evaluator_(evaluator), before_(std::exchange(evaluator.can_split_, can_split)) {}

Evaluator::Evaluator(const Library& library, const scan::TableScanner& scanner, const Job& job,
                     std::optional<tabular::ColumnId> calculating)
    : Evaluator(library, {scanner, job, calculating}) {}

Evaluator::Evaluator(const Library& library, semantic::Reader reader)
    : library_(library), reader_(std::move(reader)), now_(now_utc()) {}

void Evaluator::secure(const semantic::RowSecurity& rows) { reader_.secure(library_.model(), rows); }

Batch Evaluator::root() { return {*this, semantic::Context(reader_.model()), std::make_shared<const Frame>()}; }

void distinguish(const Batch& batch, const Traits& traits, const Scope* rows, std::vector<SharedIndices>& numbers) {
  if (traits.varies_by_row) {
    numbers.push_back(share(sequence(batch.lanes())));
    return;
  }
  for (const Use& use : traits.uses) {
    if (rows == nullptr || use.slot != rows->slot) distinguish_by_use(batch, use, numbers);
  }
  // What a calculation item reads is not known where it applies.
  const bool has_items = traits.calls_measures && !batch.evaluator().library().groups().empty();
  distinguish_by_filters(batch.filters, traits.reads, false, batch.reader(), numbers);
  if (traits.transits) {
    std::vector<tabular::ColumnId> hidden;
    if (rows != nullptr && !rows->keeps_filters) {
      hidden = replaced_by(batch.model(), *rows->heading).resolve(batch.model(), *batch.filters.graph);
    }
    semantic::Context after = batch.filters;
    after.release(hidden);
    distinguish_by_filters(after, traits.reads_after, has_items, batch.reader(), numbers);
    distinguish_by_rows(batch, hidden, numbers);
  }
  if (traits.reads_selections || has_items) distinguish_by_selections(batch, numbers);
}

void Assembly::add(std::span<const std::uint32_t> lanes, Vector values) {
  for (const std::uint32_t lane : lanes) places_[lane] = size_++;
  parts_.push_back(std::move(values));
}

Vector Assembly::finish() const {
  if (parts_.size() == 1 && size_ == places_.size()) return parts_[0];
  return parts_.empty() ? Vector::constant({}, places_.size()) : concatenate(parts_).pick(places_);
}

Vector values_for(const Batch& batch, const Indices& lanes, const Expression& scalar) {
  if (scalar.constant) return Vector::constant(*scalar.constant, lanes.size());
  if (lanes.size() == batch.lanes()) return batch.values(scalar);
  Part part(batch, lanes);
  Vector values = part.batch.values(scalar);
  for (std::size_t i = 0; i < part.failures.size(); ++i) (*batch.failures)[lanes[i]] |= part.failures[i];
  return values;
}

Batch::Batch(Evaluator& evaluator, semantic::Context context, std::shared_ptr<const Frame> frame)
    : filters(std::move(context)), evaluator_(&evaluator), frame_(std::move(frame)) {}

const semantic::Reader& Batch::reader() const { return evaluator_->reader(); }

Vector Batch::values(const Expression& scalar) const {
  return scalar.constant ? Vector::constant(*scalar.constant, lanes()) : evaluate<Vector>(*this, scalar);
}

Tables Batch::tables(const Expression& table) const { return evaluate<Tables>(*this, table); }

Batch Batch::pick(std::span<const std::uint32_t> from) const {
  SharedIndices parent_lanes = lanes() == 1 ? nullptr : share({from.begin(), from.end()});
  return {*evaluator_, filters.pick(from), std::make_shared<const Frame>(frame_, std::move(parent_lanes), from.size())};
}

Batch Batch::with(const Scope& variable, Tables tables) const {
  return inside(
      *this, VariableFrame{
                 .slot = variable.slot, .filters = filters, .held = {{.is_tried = true, .tables = std::move(tables)}}});
}

std::shared_ptr<const void>& Batch::kept(const void* key) const { return evaluator_->kept(key); }

bool Batch::excuses(std::size_t lane) const {
  if (failures != nullptr) (*failures)[lane] = 1;
  return failures != nullptr;
}

void Batch::reserve(std::uint64_t rows) const {
  reader().job().cancellation.poll();
  if (rows > kBatchRows && lanes() > 1 && evaluator_->can_split()) throw Split{rows};
  if (rows > kMaxRows) fail(ErrorKind::Limit, "A table would have more than {} rows, which is the limit.", kMaxRows);
}

}  // namespace ck::dax
