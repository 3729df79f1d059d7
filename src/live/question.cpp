#include "live/question.h"

#include "process/cleaning.h"
#include "scan/accumulator.h"
#include "scan/filters.h"

namespace ck::live {

void Test::list(const ColumnView& values, std::optional<Code> other) {
  if (values.type == DataType::Text) return;
  const bool lists_passing = !other || !admits(*other);
  Codes codes;
  for (Code code = 0; code < values.size; ++code) {
    if (admits(code) == lists_passing && !values.is_null(code)) codes.push_back(code);
  }
  listed = {data::gather(values, codes), lists_passing};
}

Key mapped(Key key, std::shared_ptr<const Codes> map) {
  key.absent = (*map)[key.absent];
  key.decode = [decode = std::move(key.decode), map = std::move(map)](std::span<const ColumnView> values) {
    return scan::pick(*map, decode(values));
  };
  return key;
}

Test test_of_tuples(std::span<const Key> keys, Codes tuples) {
  const auto passing = [filter = scan::Filter{std::vector<star::Field>(keys.size()), std::move(tuples)}](
                           const std::vector<Codes>& codes) {
    Codes flags(codes.front().size());
    for (const std::uint32_t row : scan::passing_rows(filter, {codes.begin(), codes.end()})) flags[row] = 1;
    return flags;
  };
  Test test{{keys.front().table}, {0, 1}};
  std::vector<Codes> absent;
  for (const Key& key : keys) {
    test.key.columns.append_range(key.columns);
    absent.push_back({key.absent});
  }
  test.key.absent = passing(absent).front();
  test.key.decode = [passing, parts = std::vector(std::from_range, keys)](std::span<const ColumnView> values) {
    std::vector<Codes> codes;
    for (const Key& part : parts) {
      codes.push_back(part.decode(values.first(part.columns.size())));
      values = values.subspan(part.columns.size());
    }
    return passing(codes);
  };
  return test;
}

std::function<Codes(std::span<const ColumnView>)> numbering(const star::Item& item, const data::KeyIndex* known) {
  const auto others = std::make_shared<data::KeyIndex>(std::span(&item, 1));
  return [item, known, others](std::span<const ColumnView> raw) {
    Column scratch;
    const ColumnView values = process::clean(raw.front(), item, scratch);
    Codes codes(values.size, data::KeyIndex::kMissing);
    if (known != nullptr && known->find({&values, 1}, codes.data())) return codes;
    Codes further(values.size);
    others->add({&values, 1}, further.data());
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (codes[row] == data::KeyIndex::kMissing) codes[row] = further[row] + (known != nullptr ? known->size() : 0);
    }
    return codes;
  };
}

}  // namespace ck::live
