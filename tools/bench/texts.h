#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/duck.h"
#include "support/steps.h"

namespace ck::bench {

struct Query {
  std::string name;
  std::string mdx;
  std::string dax;
  std::string sql;
  std::string rollup_sql;  ///< The same answer from a roll-up table; empty if none has it.
  std::string rollup_dax;  ///< In place of `dax` where there are aggregations; empty if they can serve that.
  bool ordered = true;     ///< Unless its step is `query(unordered)`.
  std::map<std::string, std::string> properties;  ///< Of XMLA.
};

/// The steps of some of the benchmark's text files. In them, `@SOME-NAME@` stands for the mark of that name, or else
/// for the step `some-name`. Under `awkward`, a step marked so takes the place of the plain one.
class Texts {
 public:
  Texts(const std::vector<std::string>& files, bool awkward);

  void set(const std::string& mark, std::string value) { marks_[mark] = std::move(value); }
  /// For a mark that stands inside a SQL literal.
  void set_path(const std::string& mark, const std::string& path);
  /// Runs a step that selects one row, and sets a mark for each of its columns.
  void set_from(tools::Duck& duck, const std::string& keyword);

  const std::vector<tools::Step>& steps() const { return steps_; }
  std::string operator[](const std::string& keyword) const;
  /// Each begins with a `query` step, which `mdx`, `dax`, `sql` and perhaps `rollup` and `rollup-dax` follow.
  std::vector<Query> queries() const;
  /// Any text, with its marks filled in.
  std::string filled(std::string_view text) const;

 private:
  std::vector<tools::Step> steps_;
  std::map<std::string, std::string> marks_;
};

}  // namespace ck::bench
