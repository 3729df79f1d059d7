#pragma once

#include <optional>
#include <unordered_map>

#include "dax/traits.h"

namespace ck::dax {

class CubeMeasures;
class Library;
struct Caller;

/// Rows that the lanes of one batch may have in all, before they are taken in pieces.
inline constexpr std::uint64_t kBatchRows = std::uint64_t{1} << 22;
/// Rows that an expression evaluates at a time.
inline constexpr std::uint32_t kRunRows = 1U << 20;
inline constexpr std::uint64_t kMaxRows = 100'000'000;

/// The state of one query, or of one calculation of stored data. For one thread.
class Evaluator {
 public:
  /// The last result of a measure.
  struct Remembered {
    semantic::Context filters;
    std::shared_ptr<const Frame> frame;
    Vector values;
  };

  /// Says for its lifetime whether `Batch::reserve` can ask for fewer lanes.
  class Splitting {
   public:
    Splitting(Evaluator& evaluator, bool can_split);
    ~Splitting() { evaluator_.can_split_ = before_; }
    Splitting(const Splitting&) = delete;
    Splitting& operator=(const Splitting&) = delete;

   private:
    Evaluator& evaluator_;
    bool before_;
  };

  Evaluator(const Library& library, const scan::TableScanner& scanner, const Job& job,
            std::optional<tabular::ColumnId> calculating = {});
  Evaluator(const Library& library, semantic::Reader reader);

  /// From now on it reads only those rows, and the objects of the library's model.
  void secure(const semantic::RowSecurity& rows);

  /// One lane with no filter.
  Batch root();

  const Library& library() const { return library_; }
  const semantic::Reader& reader() const { return reader_; }
  DateTime now() const { return now_; }
  bool can_split() const { return can_split_; }
  std::optional<Remembered>& remembered(const Expression& measure) { return remembered_[&measure]; }
  std::shared_ptr<const void>& kept(const void* key) { return kept_[key]; }

  const Caller* caller = nullptr;  ///< Null while stored data is calculated.
  CubeMeasures* cube = nullptr;    ///< Null unless the model stands for a cube.

 private:
  const Library& library_;
  semantic::Reader reader_;
  DateTime now_;
  bool can_split_ = false;
  std::unordered_map<const Expression*, std::optional<Remembered>> remembered_;
  std::unordered_map<const void*, std::shared_ptr<const void>> kept_;
};

/// Adds lists of numbers by lane: an expression with these traits gives the same for lanes that have the same in all.
/// With `rows`, the expression is evaluated inside that row context, which the batch does not have yet.
void distinguish(const Batch& batch, const Traits& traits, const Scope* rows, std::vector<SharedIndices>& numbers);

/// Each lane's value of the part that it is in. A part has the values of some lanes, in their order.
class Assembly {
 public:
  explicit Assembly(std::size_t lanes) : places_(lanes, kNone) {}
  void add(std::span<const std::uint32_t> lanes, Vector values);
  /// Blank for the lanes of no part.
  Vector finish() const;

 private:
  Indices places_;
  std::vector<Vector> parts_;
  std::uint32_t size_ = 0;
};

/// `Batch::values` for some of the lanes, which are in order.
Vector values_for(const Batch& batch, const Indices& lanes, const Expression& scalar);
/// A calculated column at these rows of its table, which `row` has whole. The batch has one lane.
Vector values_at_rows(const Batch& batch, const Expression& scalar, const Scope& row, const SharedIndices& rows);

}  // namespace ck::dax
