#pragma once

// The stored cases of mining structures, and trained models.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/memo.h"
#include "data/entries.h"
#include "mining/trained.h"
#include "store/version.h"

namespace ck::data {

std::string structure_entry(const mining::Structure& structure);
std::string model_entry(const mining::Structure& structure, const mining::Model& model);
Signature signature(const model::Database& database, const mining::Structure& structure);
Signature signature(Signature of_structure, const mining::Model& model);

class StoredStructure {
 public:
  explicit StoredStructure(std::shared_ptr<const store::Entry> entry);
  /// `members` are as below. With no columns, the entry has no cases, as in a dry run.
  static store::Entry write(Signature signature, const Report& report, const mining::Cases& cases,
                            std::span<const Column> members, store::Transaction& transaction);
  /// The same entry after `ProcessClearStructureOnly`.
  store::Entry without_cases() const;

  mining::Cases cases() const;
  /// If it is built on a cube, the key of each case's member.
  std::vector<ColumnView> members() const;

  Signature signature;
  Report report;
  std::uint64_t held_out = 0;
  std::uint64_t digest = 0;  ///< Equal for equal cases.
  bool has_cases = false;

 private:
  std::shared_ptr<const store::Entry> entry_;
  std::string_view columns_;
};

class StoredModel {
 public:
  StoredModel(std::shared_ptr<const store::Entry> entry, std::shared_ptr<const model::Database> database,
              star::MiningModelRef model);
  /// The `stamp` of its report is the digest of its cases. With no `learnt`, it is a placeholder for a dry run.
  static store::Entry write(Signature signature, const Report& report, std::string_view learnt,
                            std::span<const Column> bridge, store::Transaction& transaction);

  const mining::Trained& trained() const;
  /// A row for each case and each node of a mining dimension that it falls in: its member's key, and the node's name.
  std::vector<ColumnView> bridge() const;

  Signature signature;
  Report report;
  bool has_bridge = false;

 private:
  std::shared_ptr<const store::Entry> entry_;
  std::shared_ptr<const model::Database> database_;
  star::MiningModelRef model_;
  std::string_view columns_;
  Memo<int, std::unique_ptr<const mining::Trained>> trained_;
};

/// All of them at one version. Immutable, and safe for any number of threads.
class Mining {
 public:
  Mining(std::shared_ptr<const model::Database> database, std::shared_ptr<const store::Version> version,
         const Mining* previous);

  // Each is null while it is unprocessed.
  const std::shared_ptr<const StoredStructure>& structure(std::size_t index) const { return slots_[index].structure; }
  const std::shared_ptr<const StoredModel>& model(star::MiningModelRef id) const {
    return slots_[id.structure].models[id.index];
  }

  /// What the definition asks of stored data.
  Signature signature(std::size_t structure) const { return slots_[structure].signature; }
  Signature signature(star::MiningModelRef model) const;
  /// Whether its cases were loaded from other rows than the definition now gives.
  bool is_rebound(std::size_t index) const;
  /// Whether it was trained on other cases than its structure has loaded since.
  bool is_stale(star::MiningModelRef id) const;

 private:
  struct Slot {
    Signature signature;
    std::shared_ptr<const StoredStructure> structure;
    std::vector<std::shared_ptr<const StoredModel>> models;
  };

  std::shared_ptr<const model::Database> database_;
  std::shared_ptr<const store::Version> version_;
  std::vector<Slot> slots_;
};

}  // namespace ck::data
