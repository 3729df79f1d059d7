#include "live/cube/planner.h"

#include <algorithm>

#include "data/selection.h"
#include "data/snapshot.h"
#include "process/cleaning.h"
#include "process/key_errors.h"
#include "scan/filters.h"

namespace ck::live {
namespace {

using star::AttributeId;

/// Whether the dimension's rows give each key the member of the attribute that processing gave it.
bool agrees_with_source(const data::Dimension& dimension, AttributeId from, AttributeId to) {
  const star::Dimension& definition = dimension.definition();
  const star::Attribute& target = definition.attributes[to];
  if (dimension.report().duplicate_keys > 0 || dimension.report().discarded_rows > 0) return false;
  if (target.discretization != star::Attribute::Discretization::None) return false;
  // All that lies above an unknown member is unknown, whatever its row says.
  const auto hides_target = [&](const star::Item& key) {
    return key.nulls != star::NullProcessing::ZeroOrBlank && key.nulls != star::NullProcessing::Preserve &&
           key.table == target.keys.front().table;
  };
  return std::ranges::none_of(definition.path(from, to), [&](AttributeId on_way) {
    return on_way != from && on_way != to && std::ranges::any_of(definition.attributes[on_way].keys, hides_target);
  });
}

/// Text is compared here, and a null equals nothing in a source.
bool can_match(const ColumnView& keys) {
  return (keys.type == DataType::Integer || keys.type == DataType::DateTime) && !std::ranges::contains(keys.nulls, 1);
}

/// What the item makes of a null, if that is one of the keys.
Value taken_for_null(const star::Item& item, const ColumnView& keys) {
  Column null;
  null.append(Value());
  Column scratch;
  const ColumnView clean = process::clean(null.view(), item, scratch);
  return !clean.is_null(0) && std::ranges::contains(keys.integers, clean.integers[0]) ? clean.value(0) : Value();
}

class Planner {
 public:
  Planner(Question question, const FactReading& reading, bool may_join)
      : question_(std::move(question)),
        reading_(reading),
        schema_(reading.schema),
        few_(reading.conversation.environment().settings.live_keys),
        may_join_(may_join) {}

  /// Nothing if a table turns out to be one that cannot be joined.
  std::optional<Question> run() {
    const scan::Request& request = reading_.request;
    question_.groups.resize(request.group_by.size());
    for (const Foreign& foreign : reading_.foreign_keys) {
      add_groups(foreign);
      for (const scan::Filter& filter : request.filters) {
        if (foreign.links->reaches(filter.fields.front().role)) question_.tests.push_back(test_of(foreign, filter));
      }
      if (reading_.discards_rows) question_.tests.push_back(test_of_soundness(foreign));
    }
    for (std::size_t j = 0; j < sides_.size(); ++j) {
      Rows& rows = question_.joins[j].rows;
      rows = {question_.rows.source,
              question_.rows.source->relation(sides_[j].selection.query(), nullptr, reading_.conversation.job)};
      if (!rows.is_plain()) return {};
    }
    return std::move(question_);
  }

 private:
  /// What one join reads. A snowflake's rows without a parent are lost to it, so each set of tables has its own.
  struct Side {
    const Foreign* foreign;
    data::Selection selection;
  };

  Key own_key(const Foreign& foreign) const {
    const Links& links = *foreign.links;
    Key key = member_key(links.dimension(), links.granularity(), links.items(), reading_.has_orphans);
    key.columns = foreign.columns;
    return key;
  }

  /// Of the granularity's keys and then the attribute's. Nothing unless that can be joined.
  std::optional<data::Selection> selection_for(const Links& links, AttributeId attribute) const {
    const data::Dimension& dimension = links.dimension();
    if (!may_join_ || attribute == links.granularity() ||
        !agrees_with_source(dimension, links.granularity(), attribute) ||
        !std::ranges::all_of(dimension.key_columns(links.granularity()), can_match)) {
      return {};
    }
    const auto& attributes = dimension.definition().attributes;
    data::Selection selection(schema_, attributes[links.granularity()].keys.front().table);
    for (const AttributeId one : {links.granularity(), attribute}) {
      for (const star::Item& item : attributes[one].keys) selection.add(item);
    }
    const auto is_near = [&](star::TableId table) { return schema_.tables[table].source == reading_.source; };
    return std::ranges::all_of(selection.tables(), is_near) ? std::optional(std::move(selection)) : std::nullopt;
  }

  Key joined_key(const Foreign& foreign, AttributeId attribute, data::Selection selection) {
    const Links& links = *foreign.links;
    const auto& attributes = links.dimension().definition().attributes;
    auto side = std::ranges::find_if(sides_, [&](const Side& one) {
      return one.foreign == &foreign && one.selection.tables() == selection.tables();
    });
    if (side == sides_.end()) {
      side = sides_.insert(side, {&foreign, std::move(selection)});
      const std::vector<ColumnView> keys = links.dimension().key_columns(links.granularity());
      Join& join = question_.joins.emplace_back();
      for (std::size_t i = 0; i < keys.size(); ++i) {
        join.matches.push_back({foreign.columns[i], side->selection.add(attributes[links.granularity()].keys[i]),
                                keys[i].type, taken_for_null(links.items()[i], keys[i])});
      }
    }
    Key key = member_key(links.dimension(), attribute, attributes[attribute].keys, nullptr);
    key.table = side - sides_.begin() + 1;
    for (const star::Item& item : attributes[attribute].keys) key.columns.push_back(side->selection.add(item));
    return key;
  }

  /// The field, by a join.
  Key joined_field(const Foreign& foreign, star::Field field, data::Selection selection) {
    const AttributeId root = foreign.links->root_of(field);
    Key key = joined_key(foreign, root, std::move(selection));
    if (field == star::Field{foreign.links->role(), root}) return key;
    key.merges = true;
    return mapped(std::move(key), foreign.links->map(root, field));
  }

  /// One for each field, or none unless all can be joined.
  std::vector<data::Selection> selections_for(const Links& links, std::span<const star::Field> fields) const {
    std::vector<data::Selection> selections;
    for (const star::Field field : fields) {
      std::optional<data::Selection> selection = selection_for(links, links.root_of(field));
      if (!selection) return {};
      selections.push_back(*std::move(selection));
    }
    return selections;
  }

  void add_groups(const Foreign& foreign) {
    const Links& links = *foreign.links;
    std::vector<star::Field> fields = reading_.request.group_by;
    std::erase_if(fields, [&](star::Field field) { return !links.reaches(field.role); });
    if (fields.empty()) return;
    const std::size_t keys = std::max<std::size_t>(links.dimension().unknown(links.granularity()), 1);
    const bool are_few = keys <= few_ / combinations_ &&
                         !std::ranges::contains(question_.totals, Function::DistinctCount, &Total::function);
    std::vector<data::Selection> selections = are_few ? std::vector<data::Selection>() : selections_for(links, fields);
    if (selections.empty()) combinations_ = std::min(combinations_ * keys, few_ + 1);
    const bool has_key = std::ranges::contains(fields, star::Field{links.role(), links.granularity()});
    for (std::size_t place = 0, next = 0; const star::Field field : reading_.request.group_by) {
      Key& key = question_.groups[place++];
      if (!links.reaches(field.role)) continue;
      if (selections.empty()) {
        key = mapped(own_key(foreign), links.map(links.granularity(), field));
        key.merges = !has_key;
      } else {
        key = joined_field(foreign, field, std::move(selections[next++]));
      }
    }
  }

  Test test_of(const Foreign& foreign, const scan::Filter& filter) {
    const Links& links = *foreign.links;
    const data::Dimension& dimension = links.dimension();
    const std::vector<std::uint32_t> passing = passing_members(links, links.granularity(), filter);
    const bool is_joined = std::ranges::contains(sides_, &foreign, &Side::foreign);
    std::vector<data::Selection> selections;
    if (is_joined || passing.size() > few_) selections = selections_for(links, filter.fields);
    const auto is_like_first = [&](const data::Selection& one) { return one.tables() == selections.front().tables(); };
    if (selections.empty() || !std::ranges::all_of(selections, is_like_first))
      return listed_test(own_key(foreign), dimension, links.granularity(), passing);
    if (selections.size() == 1) {
      const AttributeId root = links.root_of(filter.fields.front());
      return listed_test(joined_key(foreign, root, std::move(selections.front())), dimension, root,
                         passing_members(links, root, filter));
    }
    std::vector<Key> keys;
    for (const star::Field field : filter.fields) keys.push_back(joined_field(foreign, field, selections[keys.size()]));
    return test_of_tuples(keys, filter.members);
  }

  static std::vector<std::uint32_t> passing_members(const Links& links, AttributeId from, const scan::Filter& filter) {
    scan::MemberColumns columns;
    for (const star::Field field : filter.fields) columns.emplace_back(*links.map(from, field));
    return scan::passing_rows(filter, columns);
  }

  static Test listed_test(Key key, const data::Dimension& dimension, AttributeId attribute,
                          std::span<const std::uint32_t> passing) {
    Test test{std::move(key), std::vector<std::uint8_t>(dimension.unknown(attribute) + std::size_t{1})};
    for (const std::uint32_t member : passing) test.passes[member] = 1;
    if (test.key.columns.size() == 1) test.list(dimension.key_columns(attribute).front(), dimension.unknown(attribute));
    return test;
  }

  Test test_of_soundness(const Foreign& foreign) const {
    const Links& links = *foreign.links;
    Test test{own_key(foreign), links.sound_members()};
    if (foreign.columns.size() == 1) test.list(links.dimension().key_columns(links.granularity()).front(), {});
    // A null that is to go to the unknown member is no error, and so gets a code of its own.
    const auto kept = static_cast<Code>(test.passes.size());
    test.passes.push_back(1);
    test.key.decode = [decode = test.key.decode, items = links.items(), kept](std::span<const ColumnView> raw) {
      Codes codes = decode(raw);
      for (std::size_t row = 0; row < codes.size(); ++row) {
        if (process::null_fault(items, raw, row) == process::Fault::NullToUnknown) codes[row] = kept;
      }
      return codes;
    };
    return test;
  }

  Question question_;
  const FactReading& reading_;
  const star::Schema& schema_;
  std::size_t few_;
  bool may_join_;
  std::vector<Side> sides_;       ///< By join.
  std::size_t combinations_ = 1;  ///< Of the keys that are grouped by, as far as they are few.
};

}  // namespace

Question plan(const Question& question, const FactReading& reading) {
  std::optional<Question> planned = Planner(question, reading, question.rows.is_plain()).run();
  return planned ? *std::move(planned) : Planner(question, reading, false).run().value();
}

}  // namespace ck::live
