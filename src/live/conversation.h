#pragma once

#include <span>
#include <vector>

#include "base/memo.h"
#include "live/connections.h"

namespace ck::live {

/// Rows in a source.
struct Rows {
  source::Source* source = nullptr;
  source::Relation relation;

  /// Whether it can stand inside a statement beside others.
  bool is_plain() const { return relation.with.empty() && relation.hints.empty(); }
};

/// The same rows, with those as one that one statement can read.
std::vector<Rows> united(std::vector<Rows> parts);

/// All that is asked of the sources for one purpose. A statement is sent once, so its answer stays the same.
/// Safe for any number of threads.
class Conversation {
 public:
  /// Both outlive it.
  Conversation(Connections& connections, const Job& caller) : job(caller), connections_(connections) {}

  const process::Environment& environment() const { return connections_.environment; }
  const std::shared_ptr<source::Source>& source(const source::Location& location) const;
  /// All rows of a statement that reads `from`, and has so many columns.
  std::span<const source::Batch> ask(const Rows& from, const std::string& sql, std::size_t columns) const;

  const Job& job;

 private:
  Connections& connections_;
  Memo<std::pair<std::string, std::string>, std::shared_ptr<source::Source>> sources_;
  Memo<std::pair<const source::Source*, std::string>, std::vector<source::Batch>> answers_;
};

}  // namespace ck::live
