#pragma once

#include <list>
#include <mutex>
#include <unordered_map>

#include "scan/roll_up.h"

namespace ck::scan {

/// The answers used most recently, up to a number of bytes. Safe for any number of threads.
class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}

  /// The answer to exactly this request if there is one, and else the latest few, to roll up from.
  std::vector<std::shared_ptr<const Answer>> candidates(const Request& request);
  void add(const std::shared_ptr<const Answer>& answer);
  void clear();
  std::size_t bytes();

 private:
  struct Item {
    std::size_t hash;
    std::size_t bytes;
    std::shared_ptr<const Answer> answer;
  };
  void remove(std::list<Item>::iterator item);

  std::size_t capacity_;
  std::mutex mutex_;
  std::size_t bytes_ = 0;
  std::list<Item> items_;  ///< Latest first.
  std::unordered_map<std::size_t, std::list<Item>::iterator> by_hash_;
};

}  // namespace ck::scan
