#include "data/key_index.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/text.h"

namespace ck::data {
namespace {

/// Adds batches of values, and compares their numbers with those of a map.
void expect_numbers(DataType type, const std::function<Value(int batch, int row)>& value_at) {
  KeyIndex index(std::vector<star::Item>(1));
  std::map<std::string, std::uint32_t> known;
  Column all{type};
  std::vector<std::uint32_t> expected;
  for (int batch = 0; batch < 12; ++batch) {
    Column column{type};
    std::vector<std::uint32_t> numbers(1000);
    for (int row = 0; row < std::ssize(numbers); ++row) {
      const Value value = value_at(batch, row);
      column.append(value);
      const std::string key = value.is_null() ? "null" : "=" + ascii_lower(to_text(value));
      expected.push_back(known.try_emplace(key, known.size()).first->second);
    }
    index.add(std::array{column.view()}, numbers.data());
    ASSERT_TRUE(std::ranges::equal(numbers, std::span(expected).last(numbers.size()))) << batch;
    all.append(column.view());
  }
  std::vector<std::uint32_t> found(expected.size());
  EXPECT_TRUE(index.find(std::array{all.view()}, found.data()));
  EXPECT_EQ(found, expected);
  EXPECT_EQ(index.size(), known.size());
}

TEST(KeyIndex, WholeNumbersKeepTheirNumbersAsTheirRangeGrows) {
  for (const std::int64_t start : {std::int64_t{0}, INT64_MIN + 12'000, INT64_MAX - 12'000}) {
    expect_numbers(DataType::Integer, [&](int batch, int row) {
      return row % 97 == 0 ? Value() : Value(start + (batch % 2 == 0 ? 1 : -1) * (batch * 900 + row));
    });
  }
  expect_numbers(DataType::Integer, [](int batch, int row) { return Value(row * (batch == 6 ? 100'000 : batch)); });
}

TEST(KeyIndex, NumbersThatWereFarApartAreFoundOnceTheGapsHaveFilled) {
  KeyIndex index(std::vector<star::Item>(1));
  const Column ends{.integers = {600'000, 0}};
  Column between;
  for (std::int64_t key = 0; key <= 600'000; key += 6) between.integers.push_back(key);
  std::vector<std::uint32_t> numbers(between.size());
  index.add(std::array{ends.view()}, numbers.data());
  index.add(std::array{between.view()}, numbers.data());
  EXPECT_EQ(index.size(), between.size());
  EXPECT_EQ(numbers.front(), 1);
  EXPECT_EQ(numbers.back(), 0);
}

TEST(KeyIndex, TextIsNumberedWhateverItsCaseAndHoweverOftenItRepeats) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const int lengths : {2, 5, 20}) {
    expect_numbers(DataType::Text, [&](int batch, int row) {
      std::string text(random() % lengths, ' ');
      for (char& c : text) c = "@AZ[`az{"[random() % 8];
      return batch == 5 && row % 9 == 0 ? Value() : Value(row % 2 == 0 ? text : text + "Long Enough");
    });
  }
}

}  // namespace
}  // namespace ck::data
