#pragma once

// What a database must hold after a history of commands, worked out from the rules of processing alone.
// Every object belongs to one writer, which alone changes its source rows and processes it. A writer therefore knows
// what each of its commits holds whatever the others do, and a version is the latest commit of each writer.

#include <array>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

namespace ck::history {

inline constexpr int kWriters = 3;
inline constexpr int kNull = -1;
/// The members from 1 to this never move or go, so that questions can name them.
inline constexpr int kPinned = 3;

/// The columns of a fact that the model reads.
struct Fact {
  int customer, staff, day, amount, code;
  auto operator<=>(const Fact&) const = default;
};

/// A row of any dimension table. What `parent` and `side` refer to is in the sketch.
struct Member {
  std::string name;
  int parent = 0, side = 0;
};
using Members = std::map<int, Member>;

struct Load {
  std::string query;
  std::vector<Fact> rows;
};

struct Partition {
  std::string group;
  int bucket = 0;                                  ///< Its query selects the source rows of this bucket.
  std::vector<std::shared_ptr<const Load>> loads;  ///< None while it is unprocessed.
};

/// One writer's objects.
struct Holdings {
  std::map<std::string, Partition> partitions;
  std::map<std::string, std::shared_ptr<const Members>> tables;
};

using Version = std::array<std::shared_ptr<const Holdings>, kWriters>;

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  template <typename Items>
  auto& pick(Items& items) {
    return *std::next(std::begin(items), below(std::size(items)));
  }

 private:
  std::mt19937 random_;
};

}  // namespace ck::history
