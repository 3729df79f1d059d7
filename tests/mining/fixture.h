#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "mining/algorithm.h"
#include "mining/trained.h"

namespace ck::mining {

/// Random numbers that are the same everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  int below(int bound) { return static_cast<int>(uniform() * bound); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

/// A structure, one model with all of its columns in the same positions, and cases.
///   Fixture fixture("Microsoft_Naive_Bayes");
///   fixture.column("Colour", Content::Discrete, DataType::Text);
///   fixture.column("Buys", Content::Discrete, DataType::Boolean, Usage::Predict);
///   fixture.add({"red", true});
///   const auto trained = fixture.train();
///   const auto predictor = trained->predictor(fixture.blank().add({"red"}).cases(), fixture.job());
class Fixture {
 public:
  using Row = std::vector<Value>;

  /// Column 0 is `Id`, a key that numbers the cases, unless the test declares its own keys.
  explicit Fixture(std::string algorithm, bool is_numbered = true) : is_numbered_(is_numbered) {
    structure.id = structure.name = "Structure";
    model.id = model.name = "Model";
    model.algorithm = std::move(algorithm);
    if (is_numbered) column("Id", Content::Key, DataType::Integer);
  }

  std::size_t column(const std::string& name, Content content, DataType type, Usage usage = Usage::Input,
                     std::optional<std::size_t> table = {}) {
    const std::size_t index = columns_.size();
    structure.columns.push_back({.id = name, .name = name, .content = content, .type = type, .table = table});
    if (structure.columns.back().is_key()) usage = Usage::Key;
    model.columns.push_back({.id = name, .name = name, .source = index, .usage = usage, .table = table});
    columns_.push_back({.type = type});
    return index;
  }
  std::size_t table(const std::string& name, Usage usage = Usage::Input) {
    return column(name, Content::Table, DataType::Integer, usage);
  }
  Fixture& set(std::string parameter, std::string value) {
    std::erase_if(model.parameters, [&](const auto& given) { return given.first == parameter; });
    model.parameters.emplace_back(std::move(parameter), std::move(value));
    return *this;
  }

  /// A case: its scalars after `Id`, in order. Those left out are null.
  Fixture& add(const Row& values = {}) {
    if (is_numbered_) columns_[0].append(static_cast<std::int64_t>(count_));
    ++count_;
    append({}, values);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      std::vector<std::int64_t>& ends = columns_[i].integers;
      if (structure.columns[i].content == Content::Table) ends.push_back(ends.empty() ? 0 : ends.back());
    }
    return *this;
  }
  /// A nested row of the last case.
  Fixture& nest(std::size_t table, const Row& values) {
    append(table, values);
    ++columns_[table].integers.back();
    return *this;
  }

  /// The same definition without cases.
  Fixture blank() const {
    Fixture copy = *this;
    copy.count_ = 0;
    for (Column& values : copy.columns_) values.reset(values.type);
    return copy;
  }
  Cases cases() const { return Cases::of(count_, columns_); }
  std::string bytes() const { return Trained::train(structure, model, cases(), job()); }
  /// It must not outlive this.
  std::unique_ptr<Trained> train() const { return std::make_unique<Trained>(structure, model, bytes()); }
  /// The message with which training fails, or "".
  std::string failure() const {
    try {
      bytes();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }
  static const Job& job() {
    static const Job idle;
    return idle;
  }

  Structure structure;
  Model model;

 private:
  void append(std::optional<std::size_t> table, const Row& values) {
    std::size_t next = 0;
    for (std::size_t i = is_numbered_ ? 1 : 0; i < columns_.size(); ++i) {
      if (structure.columns[i].table != table || structure.columns[i].content == Content::Table) continue;
      const Value value = next < values.size() ? values[next++] : Value();
      columns_[i].append(value.type() == columns_[i].type ? value : convert(value, columns_[i].type));
    }
  }

  bool is_numbered_;
  std::size_t count_ = 0;
  std::vector<Column> columns_;
};

/// The position of the attribute with this name.
inline std::size_t attribute_named(const Trained& trained, std::string_view name) {
  const auto found = std::ranges::find(trained.attributes(), name, &Attribute::name);
  check(found != trained.attributes().end(), "the model has the attribute");
  return found - trained.attributes().begin();
}

}  // namespace ck::mining
