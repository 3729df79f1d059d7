#pragma once

// Writes what a model has learnt as a record, and reads it back. A struct takes part by listing its members once:
//   auto members(this auto& self) { return std::tie(self.mean, self.weights); }

#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/value.h"
#include "store/record.h"

namespace ck::mining {

class Saver {
 public:
  template <typename... Parts>
  void operator()(const Parts&... parts) {
    (add(parts), ...);
  }
  std::string finish() && { return std::move(record_.bytes); }

 private:
  void add(const Value& value);
  void add(const std::string& text) { record_.add(text); }
  template <typename T>
  void add(const std::vector<T>& items) {
    record_.add(items.size());
    for (const T& item : items) add(item);
  }
  template <typename T>
  void add(const T& part) {
    if constexpr (std::is_floating_point_v<T>) {
      record_.add(
          std::byteswap(std::bit_cast<std::uint64_t>(static_cast<double>(part))));  // Round ones come out short.
    } else if constexpr (std::is_scalar_v<T>) {
      record_.add(static_cast<std::uint64_t>(part));
    } else {
      std::apply(std::ref(*this), part.members());
    }
  }

  store::RecordWriter record_;
};

class Loader {
 public:
  explicit Loader(std::string_view bytes) : record_(bytes) {}

  template <typename... Parts>
  void operator()(Parts&... parts) {
    (take(parts), ...);
  }

 private:
  void take(Value& value);
  void take(std::string& text) { text = record_.text(); }
  template <typename T>
  void take(std::vector<T>& items) {
    items.clear();
    for (std::uint64_t left = record_.number(); left > 0; --left) take(items.emplace_back());
  }
  template <typename T>
  void take(T& part) {
    if constexpr (std::is_floating_point_v<T>) {
      part = static_cast<T>(std::bit_cast<double>(std::byteswap(record_.number())));
    } else if constexpr (std::is_scalar_v<T>) {
      part = static_cast<T>(record_.number());
    } else {
      std::apply(std::ref(*this), part.members());
    }
  }

  store::RecordReader record_;
};

}  // namespace ck::mining
