#include "process/key_error_log.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "base/date.h"
#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"
#include "store/file_system.h"

namespace ck::process {
namespace {

constexpr std::size_t kFlushBytes = std::size_t{64} << 10;

/// Controls, and the blanks and marks that pass for a space or for nothing.
constexpr std::array<std::pair<char32_t, char32_t>, 8> kInvisible = {{{0, 0x1F},
                                                                      {0x7F, 0xA0},
                                                                      {0xAD, 0xAD},
                                                                      {0x2000, 0x200F},
                                                                      {0x2028, 0x202F},
                                                                      {0x205F, 0x206F},
                                                                      {0x3000, 0x3000},
                                                                      {0xFEFF, 0xFEFF}}};

std::string file_name_of(std::string_view requested) {
  const std::string name = file_name_in(requested, "KeyErrorLogFile", "keys.log");
  return ascii_lower(name).ends_with(".log") ? name : name + ".log";
}

/// No descriptor stays open, since thousands of partitions may be loading.
void append_to(const std::string& path, std::string_view lines) {
  static std::mutex writing;
  const std::scoped_lock lock(writing);
  if (struct stat status{};
      ::stat(path.c_str(), &status) == 0 && status.st_size + lines.size() > KeyErrorLog::kMaxFileBytes) {
    store::local_file_system().rename(path, path + ".1");
  }
  Descriptor(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW).write(lines.data(), lines.size());
}

[[noreturn]] void fail_to_write(const Error& error) {
  fail(error.kind(), "The key error log cannot be written. {}", error.what());
}

}  // namespace

std::string made_visible(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead < 0xC0 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    std::size_t taken = 1;
    char32_t code = length == 1 ? lead : lead & (0x7FU >> length);
    for (; taken < std::min(length, text.size()) && (text[taken] & 0xC0) == 0x80; ++taken)
      code = code << 6 | (text[taken] & 0x3F);
    const auto holds_it = [&](auto range) { return code >= range.first && code <= range.second; };
    if (taken == length && std::ranges::any_of(kInvisible, holds_it)) {
      shown += format("<U+{:04X}>", static_cast<std::uint32_t>(code));
    } else {
      shown += text.substr(0, taken);
    }
    text.remove_prefix(taken);
  }
  return shown;
}

std::string file_name_in(std::string_view path, std::string_view property, std::string_view example) {
  std::string name(trim(path.substr(path.find_last_of("/\\:") + 1)));
  if (name.find_first_not_of('.') == std::string::npos || made_visible(name) != name) {
    fail(ErrorKind::Invalid, "{} is '{:.300}', which does not end in a file name such as {}.", property,
         made_visible(path), example);
  }
  return name;
}

KeyErrorLog::KeyErrorLog(const std::string& folder, std::string_view requested, std::string_view object)
    : name_(file_name_of(requested)), path_(folder + "/" + name_), object_(made_visible(object)) {
  check(!folder.empty(), "there is a folder for logs");
  try {
    store::local_file_system().make_folder(folder);
    append_to(path_, "");
  } catch (const Error& error) {
    fail_to_write(error);
  }
}

KeyErrorLog::~KeyErrorLog() {
  try {
    flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only a load that has failed leaves lines.
  }
}

void KeyErrorLog::add(std::string_view error, std::string_view outcome) {
  const std::string line = format("{}Z\t{}\t{}\t{}\n", to_iso(now_utc()), object_, made_visible(error), outcome);
  bytes_ += line.size();
  pending_ += line;
  if (pending_.size() >= kFlushBytes) flush();
}

void KeyErrorLog::flush() {
  try {
    if (!pending_.empty()) append_to(path_, std::exchange(pending_, {}));
  } catch (const Error& error) {
    fail_to_write(error);
  }
}

}  // namespace ck::process
