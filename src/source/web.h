#pragma once

// HTTP requests that the server makes itself: for M's `Web.Contents`, for webhooks, and to Trino.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"

struct Curl_URL;

namespace ck::web {

/// Writes `%XX` for each byte but letters, digits, `-._~` and those kept.
std::string escaped(std::string_view text, std::string_view kept = "");
std::string unescaped(std::string_view text);

/// What is checked is what is fetched: libcurl gets the parsed URL, and not its text.
class Url {
 public:
  /// Fails unless it is for HTTP or HTTPS, without repeating it.
  explicit Url(std::string_view text);
  /// The text may be relative.
  void follow(std::string_view text);

  /// `host:port`
  std::string authority() const;
  /// `https://host:port`
  std::string origin() const;
  std::string path() const;
  /// Whether the list has its `host` or its `host:port`.
  bool is_among(std::span<const std::string> hosts) const;

  Curl_URL* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<Curl_URL, void (*)(Curl_URL*)> handle_;
};

struct Request {
  std::vector<std::string> headers;
  std::optional<std::string_view> content;  ///< With it, the method is POST.
  std::string user;
  std::string password;
  long milliseconds = 100'000;
  std::size_t max_answer_bytes = 0;
  bool deletes = false;           ///< The method is DELETE.
  bool compressed = true;         ///< Whether the answer may be.
  long connect_milliseconds = 0;  ///< 0 leaves it to `milliseconds`.
  std::string authorities;        ///< A file of the certificates to trust, in place of the system's.
};

struct Answer {
  std::string failure;  ///< Why none came, in words that hold no part of the URL.
  bool too_long = false;
  long status = 0;
  std::string body;
  std::string location;
  long retry_seconds = 0;  ///< What `Retry-After` asks for.
};

/// Keeps its connections open between requests. It follows no redirection, and uses no proxy.
class Client {
 public:
  Client();
  Answer send(const Url& url, const Request& request, const Cancellation& cancellation);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

/// On a connection of its own.
Answer send(const Url& url, const Request& request, const Cancellation& cancellation);

}  // namespace ck::web
