#pragma once

#include <gmock/gmock.h>

#include "dmx/host.h"
#include "support/fixtures.h"

namespace ck::dmx {

using testing::HasSubstr;

/// Answers are shown as `a,b; c,{d; e}`, with `-` for null.
class Dmx : public testing::Test {
 protected:
  Answer answer(std::string_view query) { return run_query(query, host, parameters, max_cells, job); }

  std::string ask(std::string_view query) {
    const Answer all = answer(query);
    return show(all, all.headings, all.rows);
  }
  std::string names(std::string_view query) { return show(answer(query).headings); }
  std::string error(std::string_view query) {
    return test::error_of([&] { answer(query); });
  }
  std::optional<ErrorKind> kind_of(std::string_view query) {
    try {
      answer(query);
    } catch (const Error& failure) {
      return failure.kind();
    }
    return std::nullopt;
  }
  std::shared_ptr<const mining::Trained> model(std::string_view name) { return host.model(name, Host::Use::Predict); }

  static std::string show(const std::vector<Answer::Heading>& headings) {
    std::vector<std::string> parts;
    for (const Answer::Heading& heading : headings)
      parts.push_back(heading.nested.empty() ? heading.name
                                             : ck::format("{}{{{}}}", heading.name, show(heading.nested)));
    return join(parts, ",");
  }

  static std::string show(const Answer& all, const std::vector<Answer::Heading>& headings,
                          const std::vector<Answer::Row>& rows) {
    std::vector<std::string> lines;
    for (const Answer::Row& row : rows) {
      EXPECT_EQ(row.size(), headings.size());
      std::vector<std::string> parts;
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (!headings[i].nested.empty()) {
          parts.push_back("{" + show(all, headings[i].nested, all.tables.at(row[i].integer())) + "}");
          continue;
        }
        EXPECT_TRUE(row[i].is_null() || headings[i].type == DataType::Null || row[i].type() == headings[i].type)
            << headings[i].name;
        parts.push_back(row[i].is_null() ? "-" : to_text(row[i]));
      }
      lines.push_back(join(parts, ","));
    }
    return join(lines, "; ");
  }

  MemoryHost host;
  Parameters parameters;
  std::size_t max_cells = 0;
  Job job;
};

}  // namespace ck::dmx
