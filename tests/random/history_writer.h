#pragma once

#include <set>

#include "random/history_source.h"
#include "support/commands.h"

namespace ck::history {

/// The sketch of the database, but for its partitions.
extern const char* const kSketch;

/// A command, and what the rules say of it.
struct Command {
  std::string xml;
  std::string refusal;   ///< Part of the error that it must end with; empty if it must succeed.
  bool parallel = true;  ///< Whether it may stand in `Parallel`.
};

/// Makes one writer's random changes to its source, and the commands that load them.
class Writer {
 public:
  Writer(int number, const std::string& folder, const std::string& drafts, unsigned seed);

  /// The statements for its first partitions.
  std::string sketch(const Holdings& holdings) const;
  /// Its first objects, as `ProcessFull` leaves them. With `large`, two partitions have thousands of rows.
  Holdings first_holdings(bool large);

  /// Changes the source, and gives a command, whose effect it makes in `draft`. The command is on none of the objects
  /// in `busy`, and its own are added there. What those read stays as it is.
  Command next(Holdings& draft, std::set<std::string>& busy);
  /// An append, always to the same partition. Many in a row make the small pieces be compacted.
  Command trickle(Holdings& draft);
  /// A command that must fail.
  Command doomed(const Holdings& draft);
  /// Changes facts that were loaded, and undoes what made a command fail. No command may be waiting to be sent.
  void stir();

 private:
  using Entry = std::pair<const std::string, Partition>;

  std::vector<std::string> tables_of(const std::string& dimension) const;
  Command process_dimension(const std::string& dimension, Holdings& draft);
  Command process_partition(Entry& entry);
  Command append(Entry& entry, std::optional<int> batch);
  Command create(Holdings& draft);
  Command merge(Holdings& draft, Entry& target, std::set<std::string>& busy);
  std::string path(const Entry& entry) const;

  int number_;
  Dice dice_;
  std::vector<std::string> dimensions_;
  Source source_;
  tools::CommandWriter commands_{.database = "Test"};
  int buckets_ = 0;
  std::map<int, int> last_batches_;  ///< By bucket.
  std::optional<Members> unbroken_days_;
};

}  // namespace ck::history
