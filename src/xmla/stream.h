#pragma once

// A rowset that is sent while it grows, as the answer to `Subscribe` is.

#include <functional>
#include <string>
#include <string_view>

#include "engine/request.h"
#include "engine/response.h"
#include "engine/row_sink.h"

namespace ck::xmla {

bool is_streamed(const engine::Request& request);

class StreamWriter : public engine::RowSink {
 public:
  /// `send` returns false once the client has gone.
  explicit StreamWriter(std::function<bool(std::string_view)> send) : send_(std::move(send)) {}

  void begin(const engine::Rowset& heading, std::string_view session_id) override;
  void take(const engine::Rowset& more) override;
  /// Ends the rowset with the response's messages or, if none was begun, sends the whole response.
  void finish(const engine::Request& request, const engine::Response& response);

 private:
  void send(std::string_view bytes);

  std::function<bool(std::string_view)> send_;
  bool has_begun_ = false;
};

/// Reads what a `StreamWriter` sends, in pieces of any size.
class StreamReader {
 public:
  explicit StreamReader(engine::RowSink& sink) : sink_(sink) {}

  void read(std::string_view piece);
  /// The response, without the rows that the sink has had.
  engine::Response finish() const;

 private:
  engine::RowSink& sink_;
  std::string opening_;  ///< All up to the first row.
  std::string unread_;
};

}  // namespace ck::xmla
