#include "engine/stored_definition.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "base/scramble.h"
#include "engine/tabular/definition.h"
#include "model/cube/path.h"
#include "model/tabular/bim.h"
#include "store/blocks.h"
#include "store/record.h"
#include "store/store.h"

namespace ck::engine {
namespace {

/// Lists the pieces of the definition. Each is an entry named for its content, so a commit writes only those that are
/// new. Of ASSL, the first is the database without its partitions and the others are runs of partitions. Of a tree,
/// they are stretches of its text.
constexpr const char* kIndexEntry = "definition";
/// What belongs to this server rather than to the model, and so is never part of what clients read back.
constexpr const char* kDeploymentEntry = "deployment";
/// A run ends where the checksum of an ID says, so that adding or deleting a partition moves no other boundary.
constexpr std::uint64_t kPartitionsPerRun = 128;
/// Likewise a stretch ends where its last 64 bytes say: about 32 KiB after the least length.
constexpr std::size_t kLeastStretch = 8192;
constexpr int kStretchBits = 15;

std::shared_ptr<const store::Entry> required_entry(const store::Version& version, std::string_view name) {
  auto entry = version.find(name);
  if (!entry) fail(ErrorKind::Storage, "The store has no entry '{}'.", name);
  return entry;
}

std::string piece_entry(std::uint64_t checksum) { return format("{}/{:016x}", kIndexEntry, checksum); }

std::vector<std::uint64_t> read_numbers(store::RecordReader& record) {
  std::vector<std::uint64_t> numbers;
  for (auto count = record.number(); count > 0; --count) numbers.push_back(record.number());
  return numbers;
}

/// The `Partitions` of each measure group that has the element.
template <typename MaybeConstElement>
std::vector<MaybeConstElement*> partition_lists(MaybeConstElement& database) {
  std::vector<MaybeConstElement*> lists;
  MaybeConstElement* cubes = database.child("Cubes");
  if (cubes == nullptr) return lists;
  for (MaybeConstElement& cube : cubes->children) {
    if (cube.child("MeasureGroups") == nullptr) continue;
    for (MaybeConstElement& group : cube.child("MeasureGroups")->children) {
      if (MaybeConstElement* list = group.child("Partitions")) lists.push_back(list);
    }
  }
  return lists;
}

class PieceWriter {
 public:
  explicit PieceWriter(store::Transaction& transaction) : transaction_(transaction), stored_(transaction.preview()) {}

  /// `content` is equal for equal texts. `text` is called only for a piece that is new.
  void add(std::string_view content, const std::function<std::string()>& text) {
    const std::string name = piece_entry(pieces_.emplace_back(store::checksum(store::as_bytes(content))));
    if (!stored_->find(name)) transaction_.put_text(name, text());
  }

  /// The index ends with these numbers.
  void finish(std::span<const std::uint64_t> numbers) {
    erase_unused_pieces();
    store::RecordWriter index;
    index.add(pieces_.size());
    for (const std::uint64_t piece : pieces_) index.add(piece);
    for (const std::uint64_t number : numbers) index.add(number);
    transaction_.put(kIndexEntry, {std::move(index.bytes)});
  }

 private:
  void erase_unused_pieces() {
    const auto entry = stored_->find(kIndexEntry);
    if (!entry) return;
    const std::set<std::uint64_t> used(pieces_.begin(), pieces_.end());
    store::RecordReader index(entry->bytes);
    for (const std::uint64_t piece : read_numbers(index)) {
      if (!used.contains(piece)) transaction_.erase(piece_entry(piece));
    }
  }

  store::Transaction& transaction_;
  std::shared_ptr<const store::Version> stored_;
  std::vector<std::uint64_t> pieces_;
};

class AsslWriter {
 public:
  AsslWriter(const xml::Element& database, store::Transaction& transaction)
      : database_(database), lists_(partition_lists(database)), pieces_(transaction) {}

  void run() {
    write_piece({&database_});
    std::vector<const xml::Element*> run;
    for (const xml::Element* list : lists_) {
      for (const xml::Element& partition : list->children) {
        run.push_back(&partition);
        if (store::checksum(store::as_bytes(assl::id_of(partition))) % kPartitionsPerRun != 0) continue;
        write_piece(run);
        run.clear();
      }
    }
    if (!run.empty()) write_piece(run);
    std::vector<std::uint64_t> sizes;
    for (const xml::Element* list : lists_) sizes.push_back(list->children.size());
    pieces_.finish(sizes);
  }

 private:
  /// The children that are stored with the element.
  std::span<const xml::Element> own_children(const xml::Element& element) const {
    if (element.name == "Partitions" && std::ranges::contains(lists_, &element)) return {};
    return element.children;
  }

  void digest(const xml::Element& element, std::string_view outer_space) {
    if (element.space != outer_space) digest_.add(0).add(element.space);  // No name is empty.
    digest_.add(element.name).add(element.text).add(element.attributes.size());
    for (const auto& [space, prefix, name, value] : element.attributes) digest_.add(space).add(name).add(value);
    const std::span<const xml::Element> children = own_children(element);
    digest_.add(children.size());
    for (const xml::Element& child : children) digest(child, element.space);
  }

  xml::Element copy(const xml::Element& element) const {
    xml::Element result{element.space,       element.prefix, element.name, element.text, element.attributes, {},
                        element.declarations};
    for (const xml::Element& child : own_children(element)) result.children.push_back(copy(child));
    return result;
  }

  void write_piece(const std::vector<const xml::Element*>& elements) {
    digest_.bytes.clear();
    for (const xml::Element* element : elements) digest(*element, assl::kSpace);
    pieces_.add(digest_.bytes, [&] {
      std::string text = "<Piece>";
      for (const xml::Element* element : elements) text += xml::to_string(copy(*element));
      return text + "</Piece>";
    });
  }

  const xml::Element& database_;
  std::vector<const xml::Element*> lists_;
  PieceWriter pieces_;
  store::RecordWriter digest_;
};

void write_tree(const tmsl::Object& tree, store::Transaction& transaction) {
  const std::string text = tmsl::to_stored(tree);
  PieceWriter pieces(transaction);
  std::uint64_t hash = 0;
  for (std::size_t start = 0, end = 1; end <= text.size(); ++end) {
    hash = (hash << 1) + scramble(static_cast<unsigned char>(text[end - 1]));
    if (end < text.size() && (end - start < kLeastStretch || hash >> (64 - kStretchBits) != 0)) continue;
    const std::string_view stretch = std::string_view(text).substr(start, end - start);
    pieces.add(stretch, [&] { return std::string(stretch); });
    start = end;
  }
  pieces.finish({});
}

tmsl::Object read_tree(const store::Version& version) {
  const auto entry = required_entry(version, kIndexEntry);
  store::RecordReader index(entry->bytes);
  std::string text;
  for (const std::uint64_t piece : read_numbers(index))
    text += store::text_of(*required_entry(version, piece_entry(piece)));
  return tmsl::from_stored(text);
}

xml::Element read_assl(const store::Version& version) {
  const auto entry = required_entry(version, kIndexEntry);
  store::RecordReader index(entry->bytes);
  std::vector<xml::Element> elements;
  for (const std::uint64_t piece : read_numbers(index)) {
    xml::Element parsed = xml::parse(store::text_of(*required_entry(version, piece_entry(piece))));
    std::ranges::move(parsed.children, std::back_inserter(elements));
  }
  xml::Element database = std::move(elements.at(0));
  std::size_t next = 1;
  for (xml::Element* list : partition_lists(database)) {
    for (auto count = index.number(); count > 0; --count) list->children.push_back(std::move(elements.at(next++)));
  }
  return database;
}

}  // namespace

void write_deployment(const Definition& definition, store::RecordWriter& record) {
  record.add(definition.created_at.microseconds).add(definition.updated_at.microseconds);
  record.add(definition.redirections.size());
  for (const auto& [id, url] : definition.redirections) record.add(id).add(url);
  record.add(definition.allowed_folders.size());
  for (const std::string& folder : definition.allowed_folders) record.add(folder);
  record.add(definition.approved_servers ? 1 : 0);
  if (definition.approved_servers) {
    record.add(definition.approved_servers->size());
    for (const std::string& server : *definition.approved_servers) record.add(server);
  }
}

void read_deployment(store::RecordReader& record, Definition& definition) {
  definition.created_at = {static_cast<std::int64_t>(record.number())};
  definition.updated_at = {static_cast<std::int64_t>(record.number())};
  for (auto count = record.number(); count > 0; --count) {
    const std::string id(record.text());
    definition.redirections[id] = record.text();
  }
  for (auto count = record.number(); count > 0; --count) definition.allowed_folders.emplace_back(record.text());
  if (record.number() != 0) {
    std::vector<std::string>& servers = definition.approved_servers.emplace();
    for (auto count = record.number(); count > 0; --count) servers.emplace_back(record.text());
  }
}

void store_definition(const Definition& definition, store::Transaction& transaction) {
  definition.tree ? write_tree(*definition.tree, transaction) : AsslWriter(definition.assl, transaction).run();
  store::RecordWriter record;
  write_deployment(definition, record.add(definition.tree ? 1 : 0));
  transaction.put(kDeploymentEntry, {std::move(record.bytes)});
}

Definition load_definition(const store::Version& version) {
  const auto entry = required_entry(version, kDeploymentEntry);
  store::RecordReader record(entry->bytes);
  const auto tree = record.number() != 0 ? std::make_shared<const tmsl::Object>(read_tree(version)) : nullptr;
  Definition definition{.assl = tree ? shell_of(*tree) : read_assl(version), .tree = tree};
  read_deployment(record, definition);
  return definition;
}

bool is_definition_entry(std::string_view name) { return name.starts_with(kIndexEntry) || name == kDeploymentEntry; }

bool same_definition(const store::Version& left, const store::Version& right) {
  return std::ranges::all_of(std::array{kIndexEntry, kDeploymentEntry}, [&](const char* name) {
    return required_entry(left, name)->bytes == required_entry(right, name)->bytes;
  });
}

}  // namespace ck::engine
