#include "source/web.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"

namespace ck::web {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string part_of(const Url& url, CURLUPart which) {
  char* text = nullptr;
  curl_url_get(url.handle(), which, &text, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
  const CurlText owner(text, curl_free);
  return text != nullptr ? text : "";
}

struct Transfer {
  const Request& request;
  const Cancellation& cancellation;
  Answer answer;
  std::exception_ptr failure;
};

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t count, void* target) {
  auto& transfer = *static_cast<Transfer*>(target);
  Answer& answer = transfer.answer;
  answer.too_long = answer.body.size() + count > transfer.request.max_answer_bytes;
  try {
    if (!answer.too_long) answer.body.append(bytes, count);
  } catch (...) {
    transfer.failure = std::current_exception();
  }
  return answer.too_long || transfer.failure ? CURL_WRITEFUNC_ERROR : count;
}

int progress(void* target, curl_off_t /*size*/, curl_off_t /*received*/, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<Transfer*>(target)->cancellation.cancelled() ? 1 : 0;
}

}  // namespace

std::string escaped(std::string_view text, std::string_view kept) {
  std::string out;
  for (const char c : text) {
    const bool plain = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
                       std::string_view("-._~").contains(c) || kept.contains(c);
    out += plain ? std::string(1, c) : format("%{:02X}", c & 0xFF);
  }
  return out;
}

std::string unescaped(std::string_view text) {
  if (text.empty()) return "";  // To libcurl, a length of 0 means that it is to measure.
  int length = 0;
  const CurlText plain(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &length), curl_free);
  return {plain.get(), static_cast<std::size_t>(length)};
}

Url::Url(std::string_view text) : handle_(curl_url(), curl_url_cleanup) { follow(text); }

void Url::follow(std::string_view text) {
  // People leave in what no URL may hold, such as spaces.
  const std::string tidied = escaped(text, ":/?#[]@!$&'()*+,;=%");
  if (curl_url_set(handle(), CURLUPART_URL, tidied.c_str(), 0) != CURLUE_OK ||
      (part_of(*this, CURLUPART_SCHEME) != "http" && part_of(*this, CURLUPART_SCHEME) != "https"))
    fail(ErrorKind::Invalid, "The URL is malformed, or does not begin with http:// or https://.");
}

std::string Url::authority() const {
  return format("{}:{}", part_of(*this, CURLUPART_HOST), part_of(*this, CURLUPART_PORT));
}

std::string Url::origin() const { return format("{}://{}", part_of(*this, CURLUPART_SCHEME), authority()); }

std::string Url::path() const { return part_of(*this, CURLUPART_PATH); }

bool Url::is_among(std::span<const std::string> hosts) const {
  return std::ranges::any_of(hosts, [&](const std::string& host) {
    return equals_ignoring_case(host, part_of(*this, CURLUPART_HOST)) || equals_ignoring_case(host, authority());
  });
}

Client::Client() : handle_(nullptr, curl_easy_cleanup) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  handle_.reset(curl_easy_init());
  check(started == CURLE_OK && handle_, "libcurl starts");
}

Answer Client::send(const Url& url, const Request& request, const Cancellation& cancellation) {
  // The options point into this call, so they end with it. The connections stay.
  const std::unique_ptr<CURL, decltype(&curl_easy_reset)> handle(handle_.get(), curl_easy_reset);
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(nullptr, curl_slist_free_all);
  for (const std::string& header : request.headers) headers.reset(curl_slist_append(headers.release(), header.c_str()));
  const auto set = [&](CURLoption option, auto value) {
    check(curl_easy_setopt(handle.get(), option, value) == CURLE_OK, "libcurl takes each option");
  };
  Transfer transfer{request, cancellation};
  set(CURLOPT_CURLU, url.handle());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PROXY, "");  // Whatever the environment says.
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, request.milliseconds);
  set(CURLOPT_CONNECTTIMEOUT_MS, request.connect_milliseconds);
  set(CURLOPT_ACCEPT_ENCODING, request.compressed ? "" : "identity");
  set(CURLOPT_USERAGENT, "Cubekiln");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(request.max_answer_bytes));
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_XFERINFOFUNCTION, progress);
  set(CURLOPT_XFERINFODATA, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  if (!request.user.empty()) {
    set(CURLOPT_USERNAME, request.user.c_str());
    set(CURLOPT_PASSWORD, request.password.c_str());
  }
  if (!request.authorities.empty()) {
    set(CURLOPT_CAINFO, request.authorities.c_str());
    curl_easy_setopt(handle.get(), CURLOPT_CAPATH, nullptr);
  } else if (const char* authorities = std::getenv("SSL_CERT_FILE")) {
    // The other connectors follow this variable through OpenSSL, but libcurl has a default of its own.
    set(CURLOPT_CAINFO, authorities);
  }
  if (request.deletes) set(CURLOPT_CUSTOMREQUEST, "DELETE");
  if (request.content) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.content->size()));
    set(CURLOPT_POSTFIELDS, request.content->data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  }
  const CURLcode code = curl_easy_perform(handle.get());
  cancellation.poll();
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  Answer& answer = transfer.answer;
  answer.too_long = answer.too_long || code == CURLE_FILESIZE_EXCEEDED;
  if (code != CURLE_OK && !answer.too_long) answer.failure = curl_easy_strerror(code);
  char* location = nullptr;
  curl_easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &answer.status);
  curl_easy_getinfo(handle.get(), CURLINFO_REDIRECT_URL, &location);
  if (location != nullptr) answer.location = location;
  curl_off_t retry_seconds = 0;
  curl_easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &retry_seconds);
  answer.retry_seconds = retry_seconds;
  return std::move(answer);
}

Answer send(const Url& url, const Request& request, const Cancellation& cancellation) {
  return Client().send(url, request, cancellation);
}

}  // namespace ck::web
