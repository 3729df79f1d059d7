#include "data/dimension_writer.h"

#include <algorithm>

#include "data/stored_members.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::data {
namespace {

using star::AttributeId;

/// A base of so many members gets a file of its own, which outlasts changes to all else.
constexpr star::Member kOwnFileMembers = 1 << 14;
/// An old file is kept only while this share of it is in use, so a dimension's size follows its live data.
constexpr double kLeastUsedShare = 0.75;

class Writer {
 public:
  Writer(const DimensionContents& contents, const Dimension* previous, store::Transaction& transaction)
      : contents_(contents),
        transaction_(transaction),
        parts_(StoredDimension::base_part(contents.attributes.size())),
        base_rows_(contents.attributes.size()),
        base_sizes_(contents.attributes.size()) {
    if (previous == nullptr) return;
    keep_unchanged(*previous);
    if (std::ranges::contains(parts_, nullptr, &DimensionPart::file)) leave_wasteful_files();
  }

  std::vector<DimensionPart> write() && {
    write_part(0, [&](store::FileWriter& file, store::RecordWriter& record) {
      record.add(file.add(std::span(contents_.parents)));
      record.add(file.add(std::span(contents_.sibling_order)));
    });
    for (std::size_t a = 0; a < contents_.attributes.size(); ++a) write_attribute(a);
    if (!shared_) return std::move(parts_);
    const auto file = shared_->finish();
    for (DimensionPart& part : parts_) {
      if (!part.file) part.file = file;
    }
    return std::move(parts_);
  }

 private:
  void keep_unchanged(const Dimension& previous) {
    const std::vector<DimensionPart> old = StoredDimension::read(*previous.entry()).parts;
    const auto keep = [&](std::size_t part, bool unchanged) { parts_[part] = unchanged ? old[part] : DimensionPart(); };
    keep(0, std::ranges::equal(contents_.parents, previous.parents()) &&
                std::ranges::equal(contents_.sibling_order, previous.sibling_order()));
    for (std::size_t a = 0; a < contents_.attributes.size(); ++a) {
      const AttributeId id(a);
      const Members& members = contents_.attributes[a];
      const bool unchanged = previous.definition().is_parent(id) || previous.stored(id).equals(members);
      if (!previous.definition().is_parent(id)) base_rows_[a] = previous.stored(id).base_rows(members);
      base_sizes_[a] = previous.stored(id).base_size();
      keep(StoredDimension::base_part(a), unchanged || base_rows_[a]);
      keep(StoredDimension::patch_part(a), unchanged);
      const auto is_stored = [&](const auto& related, const star::Attribute::Relationship& relationship) {
        return std::ranges::equal(related, previous.related(id, relationship.to));
      };
      keep(StoredDimension::relationships_part(a),
           std::ranges::equal(members.related, previous.definition().attributes[a].relationships, is_stored));
    }
  }

  void leave_wasteful_files() {
    std::map<const store::File*, double> used;
    for (const DimensionPart& part : parts_) used[part.file.get()] += static_cast<double>(part.bytes);
    for (DimensionPart& part : parts_) {
      if (part.file && used[part.file.get()] < kLeastUsedShare * static_cast<double>(part.file->size())) part = {};
    }
  }

  template <typename Write>
  void write_part(std::size_t part, Write write, bool in_own_file = false) {
    if (parts_[part].file) return;
    const auto own = in_own_file ? transaction_.create_file() : nullptr;
    if (!own && !shared_) shared_ = transaction_.create_file();
    store::FileWriter& file = own ? *own : *shared_;
    const std::uint64_t start = file.size();
    store::RecordWriter record;
    write(file, record);
    parts_[part] = {nullptr, file.size() - start, std::move(record.bytes)};
    if (own) parts_[part].file = own->finish();
  }

  void write_attribute(std::size_t a) {
    const Members& members = contents_.attributes[a];
    // A patch belongs to its base, and cannot be written again without knowing its rows there.
    DimensionPart& base = parts_[StoredDimension::base_part(a)];
    DimensionPart& patch = parts_[StoredDimension::patch_part(a)];
    if (!patch.file && !base_rows_[a]) base = {};
    if (!base.file) {
      patch = {};
      base_rows_[a].reset();
    }
    write_part(
        StoredDimension::base_part(a),
        [&](store::FileWriter& file, store::RecordWriter& record) { StoredMembers::write_base(members, file, record); },
        members.count() >= kOwnFileMembers);
    write_part(StoredDimension::patch_part(a), [&](store::FileWriter& file, store::RecordWriter& record) {
      StoredMembers::write_patch(members, std::move(base_rows_[a]), base_sizes_[a], file, record);
    });
    write_part(StoredDimension::relationships_part(a), [&](store::FileWriter& file, store::RecordWriter& record) {
      for (const auto& related : members.related) record.add(file.add(std::span(related)));
    });
  }

  const DimensionContents& contents_;
  store::Transaction& transaction_;
  std::vector<DimensionPart> parts_;  ///< Those without a file are yet to be written, or are in the shared one.
  std::vector<std::optional<std::vector<std::uint32_t>>> base_rows_;  ///< By attribute, like the next.
  std::vector<std::uint32_t> base_sizes_;
  std::unique_ptr<store::FileWriter> shared_;
};

}  // namespace

store::Entry write_dimension(const DimensionContents& contents, Signature signature, const Dimension* previous,
                             store::Transaction& transaction) {
  return StoredDimension{signature, contents.report, Writer(contents, previous, transaction).write()}.to_entry();
}

store::Entry placeholder_dimension(Signature signature) { return StoredDimension{signature}.to_entry(); }

}  // namespace ck::data
