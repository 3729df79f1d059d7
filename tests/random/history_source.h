#pragma once

#include <optional>

#include "random/history.h"

namespace ck::history {

/// One writer's tables in the source: CSV files that it changes at random between its commands.
class Source {
 public:
  /// The folder `drafts` is on the same disk, and outside the source.
  Source(std::string folder, std::string drafts, std::string fact_table, const std::vector<std::string>& member_tables,
         unsigned seed);

  const std::string& fact_table() const { return fact_table_; }
  const Members& members(const std::string& table) const { return members_.at(table); }
  /// Adds, renames, moves, deletes and brings back members. Days, whose months are rigid, move only if `rigid_too`.
  void change_members(const std::string& table, bool rigid_too = false);
  /// Puts back the rows of a table.
  void restore(const std::string& table, const Members& members);

  /// Returns the number of the batch that it made. Some of its keys are null, and some not in their dimension yet.
  /// In a large batch keys come in runs, as in a table that is loaded in order, so that bitmap indexes are worth
  /// having.
  int insert_facts(int bucket, int count);
  void edit_and_delete_facts();
  std::string query(int bucket, std::optional<int> batch = {}) const;
  Load read(int bucket, std::optional<int> batch = {}) const;

 private:
  struct Row {
    int bucket, batch;
    Fact fact;
  };

  Member make_member(const std::string& table, int id);
  void delete_member(const std::string& table, int id);
  int make_key(const std::string& table);
  void write_members(const std::string& table) const;
  void write_facts() const;
  void replace_file(const std::string& table, const std::string& text) const;

  std::string folder_, drafts_, fact_table_;
  Dice dice_;
  std::map<std::string, Members> members_;
  std::vector<Row> rows_;
  int batches_ = 0, names_ = 0;
};

}  // namespace ck::history
