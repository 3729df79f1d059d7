#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "source/trino/endpoint.h"
#include "sql/type.h"

namespace ck::source::trino {

/// One statement's way through the client protocol: a POST, and then a GET for each page. Trino runs nothing before
/// the first GET, and gives a page again until the following one is asked for. So any request may be repeated, and no
/// row comes twice.
class Statement {
 public:
  /// Both outlive it.
  Statement(const Endpoint& endpoint, web::Client& client) : endpoint_(endpoint), client_(client) {}
  /// Cancels it, unless it has ended.
  ~Statement() { cancel(); }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  void submit(std::string_view sql);
  /// Waits until they are known.
  const std::vector<sql::Field>& columns();
  /// The next `Page::data`, which lasts until the next call. Nothing once the server has said that all rows came.
  std::string_view next_data();

  /// Any thread may call it. It makes the other calls fail.
  void cancel() noexcept;

 private:
  /// False after the last page.
  bool advance();
  void take_page(std::string body);
  /// The body of a successful answer.
  std::string exchange(const web::Url& url, const web::Request& request);
  [[noreturn]] void fail_with(const web::Answer& answer) const;

  const Endpoint& endpoint_;
  web::Client& client_;
  Cancellation cancellation_;
  std::mutex mutex_;  ///< For `next_`.
  std::string next_;  ///< At the endpoint's origin. Empty if the server has nothing to stop.
  std::string id_;
  std::string body_;
  std::string_view data_;  ///< Not yet given out.
  std::vector<sql::Field> columns_;
  bool finished_ = false;
};

}  // namespace ck::source::trino
