// `Synchronize`, and the two operations with which it reads its source.

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "engine/backup/archive.h"
#include "engine/backup/arrival.h"
#include "engine/connection.h"
#include "engine/operations.h"
#include "engine/versions/kept.h"
#include "source/base64.h"
#include "source/database/options.h"

namespace ck::engine::backup {
namespace {

constexpr std::size_t kChunksPerAnswer = 8;
constexpr std::size_t kFilesPerRequest = 1000;

/// An answer with a row for each chunk: its bytes, and the position after it.
class Chunks {
 public:
  explicit Chunks(const Operation& operation) {
    const json::Value* given = operation.arguments.find("applyCompression");
    compresses_ = given == nullptr || given->boolean();
  }

  void add(std::string_view bytes, const Outflow::Position& next = {}) {
    Rowset::Row& row = rowset_.rows.emplace_back(1, source::to_base64(pack(bytes, compresses_)));
    for (const std::uint64_t number : {next.file, next.block, next.offset})
      row.emplace_back(static_cast<std::int64_t>(number));
  }
  Result result() && { return {std::move(rowset_)}; }

 private:
  bool compresses_;
  Rowset rowset_{
      {{"BYTES"}, {"FILE", Rowset::Type::Long}, {"BLOCK", Rowset::Type::Long}, {"OFFSET", Rowset::Type::Long}}};
};

/// The server that a connection string names.
class Source {
 public:
  explicit Source(const Work& work) : work_(work) {
    auto settings = source::Options::parse(work.command.place, source::Options::Syntax::OleDb);
    const auto [url, host] = locate(settings.take({"datasource", "server"}));
    const auto allows = [&](const std::string& allowed) {
      return equals_ignoring_case(allowed, authority_) || equals_ignoring_case(allowed, host);
    };
    if (std::ranges::none_of(work.options().allowed_hosts, allows)) {
      fail(ErrorKind::Denied,
           "The server may not synchronize from '{0}'. Its administrator can allow that with --allow-host {0}.",
           authority_);
    }
    const std::string password = settings.take({"password", "pwd"});
    if (password.empty()) {
      fail(
          ErrorKind::Invalid,
          "Synchronize needs a login to '{}', as Windows authentication is not supported. Put the User ID and Password "
          "of one of its server administrators in the connection string, or a token as the Password alone.",
          authority_);
    }
    if (!work.options().connect) fail(ErrorKind::Unsupported, "This engine cannot reach other servers.");
    connection_ = work.options().connect(url, settings.take({"userid", "uid"}), password);
  }

  const std::string& authority() const { return authority_; }

  Rowset ask(const char* operation, json::Value arguments) const {
    arguments.add("applyCompression", json::boolean(work_.command.compresses));
    json::Value command = json::object();
    command.add(operation, std::move(arguments));
    try {
      const Job quiet{Cancellation(&work_.job().cancellation)};
      return connection_->execute({Statement{json::write(command, false)}}, quiet).rowset();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      fail(ErrorKind::Connection, "Cannot synchronize from '{}'. {}", authority_, error.what());
    }
  }

  std::string bytes_in(const Rowset& answer, std::size_t row) const {
    const std::optional<std::string> packed = source::from_base64(to_text(answer.at(row, "BYTES")));
    std::optional<std::string> bytes = packed ? unpack(*packed) : std::nullopt;
    if (!bytes) refuse("a part cannot be unpacked");
    return *std::move(bytes);
  }

  [[noreturn]] void refuse(std::string_view how) const {
    fail(ErrorKind::Source, "What '{}' sent is damaged: {}. Nothing was changed.", authority_, how);
  }

 private:
  /// The URL and its host. Without a scheme, only a server on this machine is reached unencrypted.
  std::pair<std::string, std::string> locate(const std::string& server) {
    const std::size_t start = server.contains("://") ? server.find("://") + 3 : 0;
    const std::size_t end = std::min(server.find('/', start), server.size());
    authority_ = server.substr(start, end - start);
    if (authority_.empty() || authority_.find_first_of("@\\?# ") != std::string::npos) {
      fail(ErrorKind::Invalid, "The source of Synchronize needs a Data Source such as host:2383 or https://host/xmla.");
    }
    const bool has_port = authority_.contains(':') && !authority_.ends_with(']');
    std::string host = has_port ? authority_.substr(0, authority_.rfind(':')) : authority_;
    const bool is_here = equals_ignoring_case(host, "localhost") || host == "127.0.0.1" || host == "[::1]";
    const std::string scheme = start > 0 ? ascii_lower(server.substr(0, start)) : is_here ? "http://" : "https://";
    if (!has_port) authority_ += start == 0 ? ":2383" : scheme == "https://" ? ":443" : ":80";
    return {scheme + authority_ + server.substr(end), std::move(host)};
  }

  const Work& work_;
  std::string authority_;
  std::unique_ptr<Connection> connection_;
};

/// The blocks of some of the source's files, a chunk at a time.
class Download {
 public:
  Download(const Source& source, const Manifest& manifest, std::span<const std::size_t> places) : source_(source) {
    arguments_.add("id", json::string(std::string(assl::id_of(manifest.definition.assl))));
    arguments_.add("version", json::number(static_cast<std::int64_t>(manifest.version)));
    json::Value& numbers = arguments_.add("files", json::array());
    for (const std::size_t place : places) {
      numbers.children.push_back(json::number(static_cast<std::int64_t>(manifest.files[place].number)));
    }
  }

  std::string next() {
    if (row_ == answer_.rows.size()) {
      json::Value arguments = arguments_;
      for (const char* column : {"FILE", "BLOCK", "OFFSET"}) {
        arguments.add(column, json::number(row_ > 0 ? answer_.at(row_ - 1, column).integer() : 0));
      }
      answer_ = source_.ask("replicaBlocks", std::move(arguments));
      row_ = 0;
    }
    return answer_.rows.empty() ? "" : source_.bytes_in(answer_, row_++);
  }

 private:
  const Source& source_;
  json::Value arguments_ = json::object();
  Rowset answer_;
  std::size_t row_ = 0;
};

/// One that cannot be opened counts as missing, and so is fetched again.
std::map<FileIdentity, std::shared_ptr<const store::File>> files_at_hand(const store::Version& version,
                                                                         const Job& job) {
  std::map<FileIdentity, std::shared_ptr<const store::File>> found;
  for (const auto& file : data_files(version)) {
    job.cancellation.poll();
    try {
      found.emplace(identity_of(*file), file);
    } catch (const Error& error) {
      job.emit({.text = format("{} It is fetched again.", error.what())});
    }
  }
  return found;
}

Files fetch(const Source& source, const Manifest& manifest, store::Transaction& transaction, const Job& job) {
  const auto at_hand = files_at_hand(*transaction.preview(), job);
  Files files(manifest.files.size());
  std::vector<std::size_t> missing;
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (const auto found = at_hand.find(manifest.files[i].identity); found != at_hand.end()) {
      files[i] = found->second;
    } else {
      missing.push_back(i);
      bytes += manifest.files[i].identity.size;
    }
  }
  const std::string step = format("version {} on '{}'", manifest.version, source.authority());
  job.emit({Event::Kind::Decision, step,
            format("Fetch: {} of {}, {}", missing.size(), count_of(files.size(), "file"), count_of(bytes, "byte"))});
  job.emit({Event::Kind::StepBegin, step});
  for (std::span<const std::size_t> left = missing; !left.empty();) {
    const auto places = left.first(std::min(left.size(), kFilesPerRequest));
    left = left.subspan(places.size());
    Download download(source, manifest, places);
    Inflow stream([&] { return download.next(); }, [&](std::string_view how) { source.refuse(how); });
    for (const std::size_t place : places) files[place] = stream.file(manifest.files[place], transaction);
  }
  job.emit({Event::Kind::StepEnd, step});
  return files;
}

}  // namespace

void synchronize(const Work& work) {
  const Source source(work);
  const Command& command = work.command;
  json::Value arguments = json::object();
  arguments.add(command.database_id.empty() ? "database" : "id",
                json::string(command.database_id.empty() ? command.database_name : command.database_id));
  const Rowset answer = source.ask("replicaManifest", std::move(arguments));
  std::string bytes;
  for (std::size_t row = 0; row < answer.rows.size(); ++row) bytes += source.bytes_in(answer, row);
  const auto receive = [&](const Manifest& manifest, store::Transaction& transaction) {
    return fetch(source, manifest, transaction, work.job());
  };
  install(work, {Manifest::read(bytes), false, receive});
}

Result replica_manifest(const Operation& operation) {
  operation.arguments.allow_only({"database", "id", "applyCompression"});
  const json::Value* id = operation.arguments.find("id");
  const KeptVersions kept(operation.context.catalog, id != nullptr ? id->string() : operation.database()->model().id);
  const DatabaseState& database = *kept.current();
  Manifest manifest = Manifest::of(*database.snapshot().version(), *database.definition(), operation.job());
  manifest.drop_secrets();
  const std::string bytes = manifest.write();
  Chunks chunks(operation);
  for (std::size_t at = 0; at < bytes.size(); at += kChunkBytes)
    chunks.add(std::string_view(bytes).substr(at, kChunkBytes));
  return std::move(chunks).result();
}

Result replica_blocks(const Operation& operation) {
  const json::Value& arguments = operation.arguments;
  arguments.allow_only({"id", "version", "files", "file", "block", "offset", "applyCompression"});
  const auto number = [&](const char* name) { return static_cast<std::uint64_t>(arguments.required(name).integer()); };
  const KeptVersions kept(operation.context.catalog, arguments.required("id").string());
  std::map<std::uint64_t, std::shared_ptr<const store::File>> by_number;
  for (const auto& file : data_files(*kept.stored(number("version")))) by_number[file->number()] = file;
  Files files;
  for (const json::Value& wanted : arguments.required("files").items()) {
    const auto found = by_number.find(wanted.integer());
    if (found == by_number.end()) fail(ErrorKind::Conflict, "The database has changed meanwhile. Synchronize again.");
    files.push_back(found->second);
  }
  Outflow blocks(std::move(files), {number("file"), number("block"), number("offset")});
  Chunks chunks(operation);
  for (std::size_t i = 0; i < kChunksPerAnswer; ++i) {
    const std::string bytes = blocks.read(kChunkBytes);
    if (!bytes.empty()) chunks.add(bytes, blocks.position());
  }
  return std::move(chunks).result();
}

}  // namespace ck::engine::backup
