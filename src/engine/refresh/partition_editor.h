#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/draft.h"
#include "refresh/policy/layout.h"

namespace ck::engine {

/// Changes the definition of one table's partitions, in ASSL or TMSL. Each method returns the command that does the
/// same.
class PartitionEditor {
 public:
  virtual ~PartitionEditor() = default;

  virtual std::string annotate_table(std::string_view name, const std::string& text) = 0;
  /// `pattern` may be null.
  virtual std::string create(const refresh::policy::Cut& cut, const refresh::Part* pattern) = 0;
  virtual std::string alter(const refresh::Part& part, const refresh::policy::Cut& cut) = 0;
  virtual std::string drop(const refresh::Part& part) = 0;
  /// Deletes the sources, whose rows have already moved.
  virtual std::string merge(const refresh::Part& target, std::span<const refresh::Part* const> sources) = 0;
};

/// The table is of the draft as it was last settled. Both outlive the editor.
std::unique_ptr<PartitionEditor> partition_editor(Draft& draft, const refresh::Table& table);

}  // namespace ck::engine
