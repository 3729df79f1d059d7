#pragma once

// What a caller's roles leave of one version of a database.

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "engine/cube_names.h"
#include "model/tabular/model.h"

namespace ck::semantic {
class Cube;
class CubeTables;
class RowSecurity;
struct Premises;
}  // namespace ck::semantic

namespace ck::engine {

// Each of these gives an administrator the database's own object, at no cost. For others it evaluates their roles, or
// finds that it has, and fails with `ErrorKind::Denied` if they give no access or cannot be evaluated.

/// A tabular model is a cube too.
std::shared_ptr<const mdx::PreparedCube> visible_cube(const ServerView& server, const DatabaseState& database,
                                                      const NamedCube& named);
/// The same without the members, sets and the like that the session has defined.
std::shared_ptr<const mdx::PreparedCube> cube_under_roles(const ServerView& server, const DatabaseState& database,
                                                          const NamedCube& named);

/// The dimensions of a cube that `visible_cube` gave, as DAX reads them, in the caller's language.
std::shared_ptr<const semantic::CubeTables> cube_tables(const ServerView& server, const DatabaseState& database,
                                                        const std::shared_ptr<const mdx::PreparedCube>& cube);

struct VisibleModel {
  /// A hidden table, column or measure has an empty name.
  std::shared_ptr<const tabular::Model> model;
  std::shared_ptr<const dax::Program> program;
  bool is_restricted = false;  ///< By any role. The texts of formulas are then withheld.
};
VisibleModel visible_model(const ServerView& server, const DatabaseState& database);
/// Null for a caller whom no role restricts.
std::shared_ptr<const semantic::RowSecurity> visible_rows(const ServerView& server, const DatabaseState& database);
std::uint64_t visible_row_count(const ServerView& server, const DatabaseState& database, tabular::TableId table);

/// A view has hierarchies of its own, each of which may come to hold a tree.
std::size_t estimated_bytes(const semantic::Cube& cube);

/// `LocaleIdentifier`
int locale_of(const Properties& properties);

/// For `deploy`: a sentence for each role that is seen to deny access by a fault.
std::vector<std::string> role_notices(const Definition& definition);

/// The views of one version that were used last. Callers with the same roles share one, unless it depends on who asks.
/// Safe for any number of threads.
class Views {
 public:
  static constexpr std::size_t kMaxViews = 256;
  static constexpr std::size_t kMaxBytes = std::size_t{1} << 30;

  struct Built {
    std::shared_ptr<const void> view;
    std::size_t bytes = 0;  ///< An estimate.
  };
  /// `subject` says what is viewed, and through which roles. Building one view does not hold up callers of another.
  std::shared_ptr<const void> find(const std::string& subject, const std::string& caller,
                                   const std::function<Built(semantic::Premises&)>& build) const;

 private:
  struct Entry;
  std::shared_ptr<Entry> entry_for(const std::string& subject, const std::string& caller) const;

  mutable std::mutex mutex_;
  mutable std::list<std::shared_ptr<Entry>> entries_;  ///< The last used first.
};

}  // namespace ck::engine
