#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

namespace ck::data {

/// A query has come to need something that is still only in a source. Whoever runs it gets that, and begins again.
/// It is no `Error`, so that nothing on the way takes it for the fault of an expression.
struct Unread : std::exception {
  enum class Kind : std::uint8_t {
    Dimension,  ///< The members of a ROLAP dimension.
    Table,      ///< The rows of a tabular table.
    Values,     ///< Values that have come to a column during the query. They are known from now on.
  };

  Unread(Kind of, std::size_t object, const void* in) : kind(of), id(object), owner(in) {}
  const char* what() const noexcept override { return "Data that stays in its source cannot be read here."; }

  Kind kind;
  std::size_t id;     ///< Of the dimension or table.
  const void* owner;  ///< The `star::Schema` or `tabular::Model` that has it.
};

}  // namespace ck::data
