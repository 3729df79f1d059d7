#pragma once

// Out-of-line bindings of columns. Only where a value is read from changes: its type and cleaning stay as stored.

#include <initializer_list>
#include <map>
#include <string>

#include "model/cube/bindings.h"
#include "model/overrides.h"

namespace ck::assl {

/// Fails if a `Binding` holds anything but the IDs of a major object and these.
void expect_only(const Object& binding, std::initializer_list<std::string_view> properties);

/// Applies a `Binding` that names a dimension, whose definition is `stored`.
void bind_attribute(const Object& binding, Bindings& bindings, const Object& stored, star::Dimension& dimension);

/// The bindings of one measure group's measures and granularity attributes. What reads one source column may share one
/// stored column, so they are applied together, in a way that leaves that sharing as it is.
class FactColumns {
 public:
  void bind(const Object& binding, Bindings& bindings, const Object& cube, const star::Schema& stored, star::FactId id);
  void apply(star::Schema& schema, star::FactId id, star::Overrides& overrides) const;

 private:
  std::map<const star::Item*, std::string> columns_;  ///< By item of the stored schema.
  const star::Fact* stored_ = nullptr;
};

}  // namespace ck::assl
