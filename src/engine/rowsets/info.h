#pragma once

#include "dax/info.h"
#include "engine/server_view.h"

namespace ck::engine::rowsets {

/// The rowsets of the database that a DAX query is sent to, for its INFO functions. The server outlives this.
class Info : public dax::Rowsets {
 public:
  explicit Info(const ServerView& server) : server_(server) {}

  std::vector<dax::Answer::Column> columns(std::string_view rowset) const override;
  std::vector<std::vector<Value>> rows(std::string_view rowset, const Restrictions& restrictions) const override;

 private:
  const ServerView& server_;
};

}  // namespace ck::engine::rowsets
