#pragma once

// Two small structures and their models, in memory. The fuzzer uses them too.

#include <map>
#include <set>

#include "base/text.h"
#include "dmx/query.h"

namespace ck::dmx {

/// `People` has 120 cases, of which each fourth is held out. Those with an even `Id` are women, who buy and earn more.
/// `Sales` has a rising and a falling series of 24 months.
class MemoryHost : public Host {
 public:
  static constexpr int kPeople = 120;

  MemoryHost() : structures{people(), sales()} {}

  std::string database_name() const override { return "Shop"; }

  std::shared_ptr<const mining::Trained> model(std::string_view name, Use use) const override {
    if (denied.contains(use)) fail(ErrorKind::Denied, "This use of the model is denied.");
    for (const mining::Structure& owner : structures) {
      for (const mining::Model& each : owner.models) {
        if (!equals_ignoring_case(each.name, name)) continue;
        auto& trained = trained_[each.name];
        if (trained) return trained;
        const std::string bytes =
            mining::Trained::train(owner, each, training_cases(owner, each, cases(owner), {}), {});
        return trained = std::make_shared<mining::Trained>(owner, each, bytes);
      }
    }
    fail(ErrorKind::NotFound, "There is no model '{}'.", name);
  }

  const mining::Structure& structure(std::string_view name) const override {
    for (const mining::Structure& each : structures) {
      if (!equals_ignoring_case(each.name, name)) continue;
      if (denies_structures) fail(ErrorKind::Denied, "The structure is denied.");
      return each;
    }
    fail(ErrorKind::NotFound, "There is no structure '{}'.", name);
  }

  mining::Cases cases(const mining::Structure& owner) const override {
    return owner.name == "People" ? people_cases(owner, kPeople) : sales_cases(owner);
  }

  SourceRows read(std::string_view, std::string_view query) const override {
    const auto found = queries.find(query);
    if (found == queries.end()) fail(ErrorKind::Source, "There is no table '{}'.", query);
    return found->second;
  }

  /// Each column takes the type of its first value.
  static SourceRows rows_of(std::vector<std::string> names, const std::vector<std::vector<Value>>& rows) {
    SourceRows result{.names = std::move(names), .count = rows.size()};
    for (const Value& value : rows.at(0)) result.columns.push_back({.type = value.type()});
    for (const std::vector<Value>& row : rows) append(result.columns, 0, row);
    return result;
  }

  static mining::Cases people_cases(const mining::Structure& owner, int count) {
    std::vector<Column> columns = columns_of(owner);
    std::vector<std::uint8_t> held_out;
    for (int i = 0; i < count; ++i) {
      const bool woman = i % 2 == 0;
      append(columns, 0,
             {i, woman ? "F" : "M", 20 + i % 60, (woman ? 90.0 : 30.0) + i % 5, woman && i % 10 != 0 ? 1 : 0,
              ck::format("s{}", i)});
      if (woman) append(columns, 7, {"Bike", 1});
      if (woman && i % 3 != 0) append(columns, 7, {"Helmet", 2});
      if (i % 4 == 1) append(columns, 7, {"Sock", 3});
      columns[6].integers.push_back(static_cast<std::int64_t>(columns[7].size()));
      for (int step = 0; step < 6; ++step) append(columns, 10, {step, std::array{"home", "list", "cart"}[step % 3]});
      columns[9].integers.push_back(static_cast<std::int64_t>(columns[10].size()));
      held_out.push_back(i % 4 == 3 ? 1 : 0);
    }
    return mining::Cases::of(count, std::move(columns), std::move(held_out));
  }

  std::vector<mining::Structure> structures;
  std::map<std::string, SourceRows, std::less<>> queries = {
      {"prospects", rows_of({"Name", "Sex", "Years"}, {{"Ann", "f", 30}, {"bob", "M", 50}, {"Cy", {}, {}}})},
      {"orders", rows_of({"Owner", "Product"}, {{"BOB", "Sock"}, {"ann", "Bike"}, {"Ann", "Kite"}})}};
  std::set<Use> denied;
  bool denies_structures = false;

 private:
  using Content = mining::Content;
  using Usage = mining::Usage;

  static void append(std::vector<Column>& columns, std::size_t first, const std::vector<Value>& values) {
    for (const Value& value : values) columns[first++].append(value);
  }

  static std::vector<Column> columns_of(const mining::Structure& owner) {
    std::vector<Column> columns;
    for (const mining::StructureColumn& column : owner.columns) columns.push_back({.type = column.type});
    return columns;
  }

  static void add_column(mining::Structure& owner, const std::string& name, Content content, DataType type,
                         std::optional<std::size_t> table = {}) {
    owner.columns.push_back({.id = name + " ID", .name = name, .content = content, .type = type, .table = table});
  }

  /// A `!` after a column's name makes it predicted.
  static mining::Model& add_model(mining::Structure& owner, const std::string& name, std::string_view algorithm,
                                  std::initializer_list<std::string_view> columns) {
    mining::Model added{.id = name + " ID", .name = name, .algorithm = ck::format("Microsoft_{}", algorithm)};
    std::optional<std::size_t> table;
    for (const std::string_view given : columns) {
      const std::string own(given.substr(0, given.find('!')));
      const auto source = std::ranges::find(owner.columns, own, &mining::StructureColumn::name);
      const Usage usage = given.ends_with('!') ? Usage::Predict : Usage::Input;
      if (source->content == Content::Table) table = added.columns.size();
      added.columns.push_back({.id = own,
                               .name = own,
                               .source = static_cast<std::size_t>(source - owner.columns.begin()),
                               .usage = source->is_key() ? Usage::Key : usage,
                               .table = source->table ? table : std::nullopt});
    }
    return owner.models.emplace_back(std::move(added));
  }

  static mining::Structure people() {
    using enum DataType;
    mining::Structure owner{.id = "Crowd", .name = "People"};
    add_column(owner, "Id", Content::Key, Integer);
    add_column(owner, "Gender", Content::Discrete, Text);
    add_column(owner, "Age", Content::Discretized, Integer);
    owner.columns.back().discretization = mining::Discretization::EqualAreas;
    owner.columns.back().buckets = 3;
    add_column(owner, "Income", Content::Continuous, Double);
    add_column(owner, "Buyer", Content::Discrete, Integer);
    add_column(owner, "Secret", Content::Discrete, Text);
    add_column(owner, "Basket", Content::Table, Integer);
    add_column(owner, "Item", Content::Key, Text, 6);
    add_column(owner, "Quantity", Content::Discrete, Integer, 6);
    add_column(owner, "Clicks", Content::Table, Integer);
    add_column(owner, "Step", Content::KeySequence, Integer, 9);
    add_column(owner, "Page", Content::Discrete, Text, 9);
    add_model(owner, "Bayes", "Naive_Bayes", {"Id", "Gender", "Age!", "Buyer!"});
    add_model(owner, "Tree", "Decision_Trees", {"Id", "Gender", "Income!"});
    add_model(owner, "Groups", "Clustering", {"Id", "Gender", "Income"}).parameters = {{"CLUSTER_COUNT", "2"}};
    add_model(owner, "Rules", "Association_Rules", {"Id", "Basket!", "Item"});
    add_model(owner, "Amounts", "Naive_Bayes", {"Id", "Gender", "Basket!", "Item", "Quantity!"});
    add_model(owner, "Paths", "Sequence_Clustering", {"Id", "Clicks!", "Step", "Page!"});
    mining::Model& young = add_model(owner, "Young", "Naive_Bayes", {"Id", "Buyer!", "Basket", "Item"});
    young.filter = "Id < 8";
    young.columns[2].filter = "Quantity > 1";
    return owner;
  }

  static mining::Structure sales() {
    mining::Structure owner{.id = "Sales", .name = "Sales"};
    add_column(owner, "Month", Content::KeyTime, DataType::Integer);
    add_column(owner, "Region", Content::Key, DataType::Text);
    add_column(owner, "Amount", Content::Continuous, DataType::Double);
    add_model(owner, "Forecast", "Time_Series", {"Month", "Region", "Amount!"});
    return owner;
  }

  static mining::Cases sales_cases(const mining::Structure& owner) {
    std::vector<Column> columns = columns_of(owner);
    for (int month = 1; month <= 24; ++month) {
      append(columns, 0, {month, "East", 10.0 * month + month * month % 7});
      append(columns, 0, {month, "West", 500.0 - month - month * month % 5});
    }
    return mining::Cases::of(48, std::move(columns));
  }

  mutable std::map<std::string, std::shared_ptr<const mining::Trained>> trained_;
};

}  // namespace ck::dmx
