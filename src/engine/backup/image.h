#pragma once

// One version of a database as bytes that can travel: a manifest, and the blocks of the files that it lists.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/database_state.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::engine::backup {

using Files = std::vector<std::shared_ptr<const store::File>>;

/// What tells a file from all others, in any store.
struct FileIdentity {
  std::uint64_t size = 0;
  std::uint64_t digest = 0;
  auto operator<=>(const FileIdentity&) const = default;
};
/// The file is left closed.
FileIdentity identity_of(const store::File& file);
/// Those of all entries but the definition's and caches, each once.
Files data_files(const store::Version& version);

struct Manifest {
  struct File {
    FileIdentity identity;
    std::uint64_t number = 0;  ///< In the store that it comes from.
    std::uint64_t blocks = 0;
  };
  struct Entry {
    std::string name;
    std::string bytes;
    std::vector<std::size_t> files;  ///< Places in the manifest's list, which is in the order of `data_files`.
  };

  /// `definition` stands in for the version's own.
  static Manifest of(const store::Version& version, Definition definition, const Job& job);
  static Manifest read(std::string_view bytes);
  std::string write() const;
  /// What must not leave the server unencrypted: passwords, and grants of folders.
  void drop_secrets();
  /// Makes these the transaction's data, and leaves the definition to it. `stored` has a file for each in `files`.
  void put(const Files& stored, store::Transaction& transaction) const;

  Definition definition;  ///< Not lowered.
  std::uint64_t version = 0;
  bool lacks_passwords = false;  ///< It had some, which were dropped.
  std::vector<File> files;
  std::vector<Entry> entries;
};

/// A part of a stream: its length in 8 bytes, then itself.
std::string framed(std::string_view part);

/// The blocks of some files as a stream of such parts. Each is verified as it is read.
class Outflow {
 public:
  struct Position {
    std::uint64_t file = 0;
    std::uint64_t block = 0;
    std::uint64_t offset = 0;
  };

  Outflow(Files files, Position start);
  /// Fewer bytes only at the end.
  std::string read(std::size_t count);
  const Position& position() const { return at_; }

 private:
  Files files_;
  Position at_;
  std::unique_ptr<store::File> open_;
};

/// Takes such a stream apart again.
class Inflow {
 public:
  /// `more` gives its next bytes, and none at its end. `refuse` is told what is wrong with it, and must throw.
  Inflow(std::function<std::string()> more, std::function<void(std::string_view)> refuse);

  std::string part();
  /// Writes the next file to the transaction's store, and verifies it.
  std::shared_ptr<const store::File> file(const Manifest::File& expected, store::Transaction& transaction);
  void expect_end();

 private:
  std::string take(std::uint64_t count);

  std::function<std::string()> more_;
  std::function<void(std::string_view)> refuse_;
  std::string chunk_;
  std::size_t used_ = 0;
};

}  // namespace ck::engine::backup
