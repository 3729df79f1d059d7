#include "source/m/inputs.h"

#include <algorithm>
#include <filesystem>
#include <unordered_set>

#include "base/text.h"
#include "source/m/context.h"
#include "source/m/library.h"

namespace ck::m {
namespace {

namespace fs = std::filesystem;

/// How many names and operators are followed in search of a path or a database. It also ends circles.
constexpr int kMostPathParts = 200;
constexpr int kMostSteps = 5000;
/// A text may name a vast folder only to pick one file from it.
constexpr std::size_t kMostListedFiles = 100'000;

// These list what is known to be harmless, so that a new function or connector is distrusted until it is added.
constexpr std::string_view kPureFamilies =
    " Binary Byte Character Combiner Comparer Csv Currency Date DateTime DateTimeZone Decimal Double Duration Error"
    " Excel Function Int8 Int16 Int32 Int64 Json Lines List Logical Number Parquet Percentage Record Replacer Single"
    " Splitter Table Text Time Type Uri Value ";
constexpr std::string_view kRowWiseSteps =
    " Table.AddColumn Table.AddKey Table.CombineColumns Table.DuplicateColumn Table.ExpandRecordColumn"
    " Table.PrefixColumns Table.RemoveColumns Table.RemoveRowsWithErrors Table.RenameColumns Table.ReorderColumns"
    " Table.ReplaceErrorValues Table.ReplaceValue Table.SelectColumns Table.SelectRows Table.StopFolding"
    " Table.TransformColumnNames Table.TransformColumnTypes Table.TransformColumns Value.NativeQuery ";
constexpr std::string_view kDatabases = " Odbc.DataSource Odbc.Query PostgreSQL.Database Sql.Database Sql.Databases ";

/// The one column of a folder's listing that changes while no file does.
constexpr std::string_view kAccessTime = "Date accessed";

bool is_among(std::string_view name, std::string_view list) { return list.contains(format(" {} ", name)); }

/// Whether the library's function or constant depends on nothing but its arguments.
bool is_pure(std::string_view name) {
  const Library& library = Library::standard();
  if (!library.functions().contains(name)) return library.constants().contains(name);
  constexpr std::array<std::string_view, 5> kImpure = {"Random", "NewGuid", "Now", ".IsIn", "NativeQuery"};
  return (name.starts_with('#') || is_among(name.substr(0, name.find('.')), kPureFamilies)) &&
         std::ranges::none_of(kImpure, [&](std::string_view part) { return name.contains(part); });
}

/// The function of the library that the node calls with some argument. Empty for any other node.
std::string_view callee(const Node& node) {
  const bool calls = node.op == Op::Invoke && node.operands.size() > 1 && node.operands[0]->op == Op::Name;
  return calls ? node.operands[0]->name : std::string_view();
}

/// Folders are among them, since a folder's stamp shows a file that came and went. Nothing if links lead elsewhere, or
/// there are too many.
std::optional<std::vector<source::File>> files_under(const std::string& folder) {
  std::vector<source::File> files = {source::file_at(folder)};
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error)) {
    if (files.size() > kMostListedFiles || (entry->is_symlink(error) && entry->is_directory(error)))
      return std::nullopt;
    files.push_back(source::file_at(entry->path().string()));
  }
  if (error) return std::nullopt;
  std::ranges::sort(files, {}, &source::File::path);
  return files;
}

}  // namespace

/// Goes through some expressions and all that they name.
class Inputs::Walk {
 public:
  explicit Walk(const Inputs& inputs) : inputs_(inputs) {}

  void add(std::span<const Node* const> nodes) {
    for (const Node* node : nodes) {
      if (seen_.insert(node).second) pending_.push_back(node);
    }
  }

  /// Nothing if they depend on more than files.
  std::optional<std::vector<source::File>> files() {
    while (!pending_.empty()) {
      const Node& node = *pending_.back();
      pending_.pop_back();
      if (!visit(node)) return std::nullopt;
    }
    return std::move(files_);
  }

 private:
  bool visit(const Node& node) {
    if (node.op == Op::Name) return is_pure(node.name);
    if (node.op == Op::Field && node.name == kAccessTime) return false;
    if (node.op == Op::Constant) return !node.value.is(Kind::Text) || node.value.text() != kAccessTime;
    if (const DataSource* source = inputs_.data_source(node)) {
      const auto path = source->address.find("path");
      return (source->protocol == "file" || source->protocol == "folder") && path != source->address.end() &&
             add_path(path->second, source->protocol == "folder", source->is_given ? "" : source->name);
    }
    if (const std::string_view name = callee(node); is_among(name, " File.Contents Folder.Files Folder.Contents ")) {
      int budget = kMostPathParts;
      const auto path = inputs_.constant_text(*node.operands[1], budget);
      return path && add_path(*path, name != "File.Contents", "");
    }
    if (const Node* named = inputs_.definition(node)) add({&named, 1});
    add(node.operands);
    return true;
  }

  bool add_path(const std::string& path, bool is_folder, const std::string& owner) {
    const std::string real = inputs_.context_.connections.locate(path, is_folder, owner);
    if (!is_folder) {
      files_.push_back(source::file_at(real));
      return true;
    }
    const auto& listed = inputs_.folders_.get(real, [&] { return files_under(real); });
    if (listed) files_.append_range(*listed);
    return listed.has_value();
  }

  const Inputs& inputs_;
  std::unordered_set<const Node*> seen_;
  std::vector<const Node*> pending_;
  std::vector<source::File> files_;
};

Inputs::Inputs(const Context& context) : context_(context), positions_(member_positions(context.section)) {}

std::unique_ptr<Document> Inputs::parse_bound(std::string_view text) const {
  std::unique_ptr<Document> document = parse(text, "");
  bind_names(*document, [&](Node& node) {
    const auto found = positions_.find(node.name);
    if (found == positions_.end()) return;
    node.op = Op::Global;
    node.index = found->second;
  });
  return document;
}

const DataSource* Inputs::data_source(const Node& node) const {
  const std::vector<DataSource>& sources = context_.section.sources;
  return node.op == Op::Global && node.index < sources.size() ? &sources[node.index] : nullptr;
}

const Node* Inputs::definition(const Node& node) const {
  if (node.op == Op::Local) return node.binder->op == Op::Function ? nullptr : node.binder->operands[node.index];
  if (node.op != Op::Global || data_source(node) != nullptr) return nullptr;
  const Section::Shared& shared = context_.section.expressions[node.index - context_.section.sources.size()];
  return shared_.get(node.index, [&] { return parse_bound(shared.expression); })->root;
}

std::optional<std::string> Inputs::constant_text(const Node& node, int& budget) const {
  if (--budget < 0) return std::nullopt;
  if (const Node* named = definition(node)) return constant_text(*named, budget);
  if (node.op == Op::Constant && node.value.is(Kind::Text)) return node.value.text();
  if (node.op == Op::Meta) return constant_text(*node.operands.front(), budget);
  if (node.op == Op::Let) return constant_text(*node.operands.back(), budget);
  if (node.op != Op::Concatenate) return std::nullopt;
  std::string text;
  for (const Node* operand : node.operands) {
    const auto part = constant_text(*operand, budget);
    if (!part) return std::nullopt;
    text += *part;
  }
  return text;
}

bool Inputs::is_row_wise(const Node& root) const {
  Walk constants(*this);
  const auto are_constant = [&] {
    const auto files = constants.files();
    return files && files->empty();
  };
  // Once the way leads through a look-up, a step would be a table that rows were taken from.
  bool navigates = false;
  const Node* node = &root;
  for (int step = 0; step < kMostSteps; ++step) {
    const std::span operands(node->operands);
    if (const DataSource* source = data_source(*node))
      return !is_among(source->protocol, " file folder http ") && are_constant();
    if (const Node* named = definition(*node)) {
      node = named;
    } else if (node->op == Op::Let) {
      node = operands.back();
    } else if (node->op == Op::Field || node->op == Op::Item) {
      navigates = true;
      constants.add(operands.subspan(1));
      node = operands.front();
    } else if (is_among(callee(*node), kRowWiseSteps) && !navigates) {
      constants.add(operands.subspan(2));
      node = operands[1];
    } else if (is_among(callee(*node), kDatabases)) {
      constants.add(operands.subspan(1));
      return are_constant();
    } else {
      break;
    }
  }
  return false;
}

Inputs::Known Inputs::of(std::string_view expression, std::span<const source::DeclaredColumn> columns) const {
  if (std::ranges::contains(columns, kAccessTime, &source::DeclaredColumn::name)) return {};
  try {
    const std::unique_ptr<Document> document = parse_bound(expression);
    Walk walk(*this);
    walk.add({&document->root, 1});
    return {is_row_wise(*document->root), walk.files()};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    return {};  // Evaluating it reports the fault, if that part is needed.
  }
}

}  // namespace ck::m
