#pragma once

#include <string>

#include "model/star.h"
#include "source/source.h"

namespace ck::live {

/// An expression in SQL.
struct Operand {
  std::string sql;
  sql::Type type;
};

/// The few things that a live query says differently to each engine.
class Speech {
 public:
  /// Fails for an engine whose SQL is not known.
  explicit Speech(const source::Relation& relation);

  /// In a type that can be fetched, and that is equal only to the same value: text goes by its bytes.
  Operand delivered(const Operand& value) const;
  /// What loading makes of a value for a column of the type, which is not text.
  Operand converted(const Operand& value, DataType type) const;
  /// The value is not null.
  std::string literal(const Value& value) const;
  /// Whether there is a literal that equals the value when it is compared with one of this type.
  bool can_spell(const Value& value, const sql::Type& type) const;

  Operand sum(const Operand& value) const;
  /// One of a group's values.
  std::string any(const Operand& value) const;
  /// `COUNT`, for any number of rows.
  std::string_view count() const;

  /// Text that is the same exactly where the item takes it for equal, provided that all is printable ASCII.
  std::string folded(const Operand& text, const star::Item& item) const;
  /// The condition that it is not.
  std::string is_beyond_ascii(const Operand& text) const;

 private:
  using Engine = source::Relation::Engine;

  Engine engine_;
};

}  // namespace ck::live
