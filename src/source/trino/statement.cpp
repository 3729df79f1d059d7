#include "source/trino/statement.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "source/database/values.h"
#include "source/trino/json_cursor.h"
#include "source/trino/page.h"

namespace ck::source::trino {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kFirstPause = 50ms;
constexpr auto kLongestPause = 1000ms;
constexpr long kCancelMilliseconds = 2000;

/// These come from a gateway in front of the coordinator.
bool is_passing(long status) { return status == 429 || (status >= 502 && status <= 504); }

void wait_until(Clock::time_point end, const Cancellation& cancellation) {
  while (Clock::now() < end) {
    std::this_thread::sleep_until(std::min(end, Clock::now() + 20ms));
    cancellation.poll();
  }
}

/// Empty for what is no URL.
std::string origin_of(const std::string& url) {
  try {
    return web::Url(url).origin();
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

void Statement::submit(std::string_view sql) {
  web::Request request = endpoint_.request;
  request.content = sql;
  take_page(exchange(web::Url(endpoint_.origin + "/v1/statement"), request));
}

const std::vector<sql::Field>& Statement::columns() {
  while (columns_.empty()) {
    if (!advance()) fail_malformed();
  }
  return columns_;
}

std::string_view Statement::next_data() {
  while (data_.empty() && advance()) {
  }
  return std::exchange(data_, {});
}

bool Statement::advance() {
  if (finished_) return false;
  std::unique_lock lock(mutex_);
  cancellation_.poll();
  const web::Url url(next_);
  lock.unlock();
  take_page(exchange(url, endpoint_.request));
  return true;
}

void Statement::take_page(std::string body) {
  body_ = std::move(body);
  const Page page(body_);
  if (id_.empty()) id_ = page.id;
  if (page.id != id_) fail_malformed();
  if (const std::string origin = origin_of(page.next); !page.next.empty() && origin != endpoint_.origin) {
    fail(ErrorKind::Source,
         "Trino wants its rows fetched from '{:.200}', which is not the URL's {}. Behind a proxy, it needs "
         "http-server.process-forwarded=true.",
         origin, endpoint_.origin);
  }
  {
    const std::scoped_lock lock(mutex_);
    next_ = page.next;
  }
  if (!page.error.empty()) fail_with_driver_words(page.error, "");
  if (page.next.empty() && page.state != "FINISHED")
    fail(ErrorKind::Source, "Trino's answers ended while the statement was {:.40}, so rows may be missing.",
         page.state);
  if (columns_.empty() && !page.columns.empty()) columns_ = read_columns(page.columns);
  if (columns_.empty() && !page.data.empty()) fail_malformed();
  data_ = page.data;
  finished_ = page.next.empty();
}

std::string Statement::exchange(const web::Url& url, const web::Request& request) {
  std::optional<Clock::time_point> deadline;
  for (auto pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
    web::Answer answer = client_.send(url, request, cancellation_);
    const bool broken = !answer.failure.empty();
    if (answer.status == 200 && !broken && !answer.too_long) return std::move(answer.body);
    // A server that cannot be reached at all is reported at once.
    const bool repeats = broken ? !request.content : is_passing(answer.status);
    if (!deadline) deadline = Clock::now() + std::chrono::seconds(endpoint_.retry_seconds);
    const auto asked = std::chrono::seconds(std::min<long>(answer.retry_seconds, endpoint_.retry_seconds + 1L));
    const auto again = Clock::now() + std::max<Clock::duration>(pause, asked);
    if (!repeats || again > *deadline) fail_with(answer);
    wait_until(again, cancellation_);
  }
}

void Statement::fail_with(const web::Answer& answer) const {
  if (answer.too_long) {
    fail(ErrorKind::Limit, "Trino sent a page of more than {} MiB.", endpoint_.request.max_answer_bytes >> 20);
  }
  if (!answer.failure.empty())
    fail(ErrorKind::Source, "No answer came from Trino at {}: {}.", endpoint_.origin, answer.failure);
  // Trino gives its reason as a line of plain text.
  const std::string_view line = std::string_view(answer.body).substr(0, answer.body.find('\n'));
  const bool shown = !line.empty() && line.size() <= 200 &&
                     (endpoint_.secret.empty() || !line.contains(endpoint_.secret)) &&
                     std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~' && c != '<' && c != '{'; });
  fail_with_driver_words(format("Trino at {} {} with HTTP status {}{}{}", endpoint_.origin,
                                answer.status == 401 || answer.status == 403 ? "refused the login" : "answered",
                                answer.status, shown ? ": " : "", shown ? line : ""),
                         "");
}

void Statement::cancel() noexcept {
  try {
    std::unique_lock lock(mutex_);
    cancellation_.cancel();
    const std::string next = std::exchange(next_, "");
    lock.unlock();
    if (next.empty()) return;
    web::Request request = endpoint_.request;
    request.deletes = true;
    request.milliseconds = kCancelMilliseconds;
    // The statement's own connection may be waiting for a page.
    web::send(web::Url(next), request, Cancellation());
  } catch (const std::exception&) {
    // Trino gives up by itself on a statement that nobody asks about.
    return;
  }
}

}  // namespace ck::source::trino
