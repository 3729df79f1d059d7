#include "engine/merge.h"

#include <algorithm>

#include "base/text.h"

namespace ck::engine {
namespace {

using process::PartitionRef;

/// The partitions of the measure group that a merge is in, which exists.
class Group {
 public:
  Group(const assl::Path& path, Draft& draft)
      : draft_(draft),
        cube_(assl::try_find(draft.definition()->assl, path.parent())),
        group_(assl::try_find(draft.definition()->assl, path)) {}

  PartitionRef find(const assl::Path& path) const {
    const std::optional<PartitionRef> id = draft_.objects().partition(path);
    if (!id) draft_.expect(path);
    return id.value();
  }

  void require_processed(PartitionRef id) const {
    if (draft_.snapshot().partitions(id.fact)[id.index]) return;
    fail(ErrorKind::Unprocessed, "The {} is not processed. Process it, then merge again.",
         assl::describe(draft_.objects().path(id)));
  }

  const star::Partition& partition(PartitionRef id) const { return fact(id).partitions[id.index]; }

  void require_alike(PartitionRef source, PartitionRef target) const {
    const auto require = [&](std::string_view what, const std::string& ours, const std::string& theirs) {
      if (ours == theirs) return;
      fail(ErrorKind::Invalid,
           "Partition '{}' cannot be merged into '{}': its {} is {}, and the target's is {}. Alter one to match.",
           partition(source).name, partition(target).name, what, ours, theirs);
    };
    require("storage mode", storage_mode(source), storage_mode(target));
    if (partition(target).storage != star::Storage::Molap) {
      fail(ErrorKind::Invalid,
           "The rows of partition '{}' stay in the source, so there are none to merge. Widen its query, and delete the "
           "others.",
           partition(target).name);
    }
    require("aggregation design", design(source), design(target));
  }

 private:
  const star::Fact& fact(PartitionRef id) const { return draft_.definition()->model->schema.facts[id.fact]; }

  std::string design(PartitionRef id) const {
    const std::optional<std::size_t> index = partition(id).design;
    return index ? quote(fact(id).designs[*index].id, '\'', '\'') : "none";
  }

  std::string storage_mode(PartitionRef id) const {
    for (const xml::Element* object : {&group_->items("Partitions").at(id.index), group_, cube_}) {
      if (const std::string_view mode = object->child_text("StorageMode"); !mode.empty()) return ascii_upper(mode);
    }
    return "MOLAP";
  }

  Draft& draft_;
  const xml::Element* cube_;
  const xml::Element* group_;
};

}  // namespace

MergeWords::MergeWords(std::string_view target, std::string_view first_source, std::size_t sources) {
  const std::string merged = sources == 1 ? format("partition '{}'", first_source) : format("{} partitions", sources);
  step = format("Merge {} into partition '{}'", merged, target);
  warning = format(
      "The query of partition '{}' no longer covers its rows: a merge does not widen it. Alter the query before that "
      "partition is next reloaded, or the rows of {} will be lost.",
      target, merged);
}

PartitionRef merge_partitions(const Merge& merge, Draft& draft, std::vector<Impact>* impacts, const Job& job) {
  draft.expect(merge.target);
  const Group group(merge.target.parent(), draft);
  const PartitionRef target = group.find(merge.target);
  std::vector<PartitionRef> sources;
  sources.reserve(merge.sources.size());
  for (const assl::Path& path : merge.sources) group.require_alike(sources.emplace_back(group.find(path)), target);
  group.require_processed(target);
  for (const PartitionRef source : sources) group.require_processed(source);

  const MergeWords words(group.partition(target).name, group.partition(sources.front()).name, sources.size());
  if (impacts != nullptr) impacts->push_back({merge.target, true, words.step});
  draft.merge(target, sources, job);
  job.emit({.text = words.warning});

  // From the back, no deletion moves a partition that is yet to go.
  std::ranges::sort(sources, std::greater());
  for (const PartitionRef source : sources) {
    draft.edit({.action = assl::Edit::Action::Delete, .target = draft.objects().path(source), .may_be_missing = false});
  }
  return target;
}

}  // namespace ck::engine
