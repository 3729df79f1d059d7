// Web.Contents and Uri.*.

#include <algorithm>

#include "base/text.h"
#include "source/m/context.h"
#include "source/m/library/arguments.h"
#include "source/m/library/families.h"
#include "source/m/library/structured.h"
#include "source/web.h"

namespace ck::m {
namespace {

constexpr std::size_t kMaxResponseBytes = std::size_t{512} << 20;
constexpr int kMaxRedirects = 10;

using web::escaped;

std::string query_string(const Record& query) {
  std::vector<std::string> pairs;
  for (std::size_t i = 0; i < query.size(); ++i) {
    for (const std::string& value : names_in(query.at(i)))
      pairs.push_back(format("{}={}", escaped(query.names()[i]), escaped(value)));
  }
  return join(pairs, "&");
}

struct Fetch {
  std::string url;
  std::vector<std::string> headers;
  Value content;  ///< Null for GET.
  std::string user;
  std::string password;
  long milliseconds = 100'000;
  std::vector<Value> accepted_statuses;
};

/// Without the login and the query, which may hold secrets.
std::string shown(const web::Url& url) { return url.origin() + url.path(); }

web::Answer request_once(const web::Url& url, const Fetch& fetch, const Cancellation& cancellation) {
  web::Request request{fetch.headers, std::nullopt, fetch.user, fetch.password, fetch.milliseconds, kMaxResponseBytes};
  if (!fetch.content.is_null()) request.content = fetch.content.bytes();
  web::Answer answer = web::send(url, request, cancellation);
  if (answer.too_long)
    fail(ErrorKind::Limit, "The answer from '{}' is longer than {} MB.", shown(url), kMaxResponseBytes >> 20);
  if (!answer.failure.empty()) fail(ErrorKind::Source, "Cannot get '{}': {}.", shown(url), answer.failure);
  return answer;
}

Value run(Context& context, Fetch fetch) {
  web::Url url(fetch.url);
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    if (!url.is_among(context.connections.access.allowed_hosts)) {
      fail(ErrorKind::Denied, "The server may not read '{}'{}. Its administrator can allow that with --allow-host {}.",
           shown(url), redirects > 0 ? ", to which the request was redirected" : "", url.authority());
    }
    web::Answer response = request_once(url, fetch, context.job.cancellation);
    const bool accepted = std::ranges::any_of(fetch.accepted_statuses,
                                              [&](const Value& status) { return equals(status, response.status); });
    if (accepted || response.status / 100 == 2)
      return Value::binary(std::move(response.body))
          .with_metadata(Value::record({"Response.Status"}, {response.status}));
    if (response.location.empty())
      fail(ErrorKind::Source, "Cannot get '{}': the server answered with the status {}.", shown(url), response.status);
    const std::string origin = url.origin();
    url.follow(response.location);
    // Headers may hold a key that was meant for the first server only.
    if (url.origin() != origin)
      fetch = {
          .content = fetch.content, .milliseconds = fetch.milliseconds, .accepted_statuses = fetch.accepted_statuses};
    if (response.status != 307 && response.status != 308) fetch.content = {};
  }
  fail(ErrorKind::Source, "Cannot get '{}': there were more than {} redirections.", shown(url), kMaxRedirects);
}

std::vector<std::string> header_lines(const Record& headers) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const std::string& name = headers.names()[i];
    const Value value = headers.at(i);
    const bool has_controls = std::ranges::any_of(value.text(), [](unsigned char c) { return c < ' ' && c != '\t'; });
    // These would change which server answers, or where the request ends.
    const bool reserved =
        std::ranges::contains(std::array{"host", "content-length", "transfer-encoding"}, ascii_lower(name));
    if (name.empty() || escaped(name) != name || has_controls || reserved)
      fail(ErrorKind::Invalid, "The header {} cannot be set, or holds a line break.", describe(name));
    lines.push_back(value.text().empty() ? name + ";" : format("{}: {}", name, value.text()));
  }
  return lines;
}

Value web_contents(const Call& call) {
  const Options options(call[1], {"RelativePath", "Query", "Headers", "Timeout", "Content", "ManualStatusHandling",
                                  "IsRetry", "ExcludedFromCacheKey"});
  Fetch fetch{.url = call[0].text(), .content = options["Content"]};
  if (const Value path = options["RelativePath"]; !path.is_null() && !path.text().empty()) {
    if (fetch.url.ends_with('/')) fetch.url.pop_back();
    fetch.url += (path.text().starts_with('/') ? "" : "/") + path.text();
  }
  if (const Value query = options["Query"]; !query.is_null() && query.record().size() > 0)
    fetch.url += (fetch.url.contains('?') ? "&" : "?") + query_string(query.record());
  if (const Value headers = options["Headers"]; !headers.is_null()) fetch.headers = header_lines(headers.record());
  if (const Value timeout = options["Timeout"]; !timeout.is_null())
    fetch.milliseconds = std::clamp<long>(timeout.microseconds() / 1000, 1, INT32_MAX);
  if (const Value statuses = options["ManualStatusHandling"]; !statuses.is_null())
    fetch.accepted_statuses = statuses.list().items();
  return run(call.context(), std::move(fetch));
}

}  // namespace

Value open_url(Context& context, const std::string& url, const std::string& user, const std::string& password) {
  return run(context, {.url = url, .user = user, .password = password});
}

void add_web(Library& library) {
  library.add("Web.Contents(url as text, optional options as record)", web_contents);
  library.add("Uri.EscapeDataString(data as text)", [](const Call& call) { return escaped(call[0].text()); });
  library.add("Uri.BuildQueryString(query as record)", [](const Call& call) { return query_string(call[0].record()); });
}

}  // namespace ck::m
