#include "engine/history/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"
#include "store/blocks.h"

namespace ck::engine::history {
namespace {

/// By which the next record is found after a torn one. No UTF-8 text holds it.
constexpr std::string_view kMark =
    "\xFF"
    "CK1";

struct Frame {
  char mark[kMark.size()];
  std::uint32_t size;
  std::uint64_t checksum;
};

std::vector<std::string_view> records_in(std::string_view bytes) {
  std::vector<std::string_view> records;
  for (std::size_t at = 0; (at = bytes.find(kMark, at)) != std::string_view::npos;) {
    if (bytes.size() - at < sizeof(Frame)) break;
    Frame frame{};
    std::memcpy(&frame, bytes.data() + at, sizeof frame);
    const std::string_view record = bytes.substr(at + sizeof frame, frame.size);
    const bool is_whole = store::checksum(store::as_bytes(record)) == frame.checksum;
    if (is_whole) records.push_back(record);
    at += is_whole ? sizeof frame + record.size() : 1;
  }
  return records;
}

}  // namespace

Journal::Journal(std::string folder, std::string extension, Bounds bounds)
    : folder_(std::move(folder)), extension_('.' + std::move(extension)), bounds_(bounds) {}

std::string Journal::path_of(std::uint64_t number) const { return format("{}/{:08}{}", folder_, number, extension_); }

std::vector<std::uint64_t> Journal::numbers() const {
  std::vector<std::uint64_t> found;
  for (const std::string& name : store::local_file_system().list(folder_)) {
    std::uint64_t number = 0;
    const char* rest = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    if (number > 0 && rest == extension_) found.push_back(number);
  }
  std::ranges::sort(found, std::greater());
  return found;
}

void Journal::append(std::string_view record) {
  Frame frame{.size = static_cast<std::uint32_t>(record.size()), .checksum = store::checksum(store::as_bytes(record))};
  std::ranges::copy(kMark, frame.mark);
  std::string bytes(reinterpret_cast<const char*>(&frame), sizeof frame);
  bytes += record;

  const std::scoped_lock lock(mutex_);
  if (newest_ == 0) {
    const std::vector<std::uint64_t> all = numbers();
    newest_ = all.empty() ? 1 : all.front();
  }
  for (;; ++newest_) {
    const Descriptor file(path_of(newest_), O_WRONLY | O_CREAT | O_APPEND);
    if (std::cmp_less(::lseek(file.number(), 0, SEEK_END), bounds_.file_bytes)) {
      return file.write(bytes.data(), bytes.size());
    }
    for (const std::uint64_t number : numbers()) {
      if (number + bounds_.files <= newest_ + 1) store::local_file_system().remove(path_of(number));
    }
  }
}

void Journal::read(const std::function<bool(std::string_view record)>& visit) const {
  for (const std::uint64_t number : numbers()) {
    std::string bytes;
    if (const std::scoped_lock lock(mutex_); number + bounds_.files > newest_) bytes = read_file(path_of(number));
    const std::vector<std::string_view> records = records_in(bytes);
    if (!std::all_of(records.rbegin(), records.rend(), std::cref(visit))) return;
  }
}

}  // namespace ck::engine::history
