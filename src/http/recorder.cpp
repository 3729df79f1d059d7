#include "http/recorder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "engine/monitor/wording.h"
#include "source/passwords.h"
#include "xmla/request.h"

namespace ck::http {
namespace {

constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL;
constexpr const char* kUnfinishedEnding = "-response.partial";

std::string shown(std::string_view name, std::string_view value) {
  return source::is_secret_key(name) ? std::string(source::kPasswordMask) : source::without_passwords(value);
}

engine::Discover shown(engine::Discover discover) {
  for (auto& [name, values] : discover.restrictions) {
    for (std::string& value : values) value = shown(name, value);
  }
  return discover;
}

engine::Statement shown(const engine::Statement& statement) {
  engine::Statement copy{trim(statement.text).empty() ? "" : engine::word(statement).text, statement.parameters};
  for (auto& [name, value] : copy.parameters) {
    if (const std::string text = shown(name, to_text(value)); text != to_text(value)) value = text;
  }
  return copy;
}

/// Any text of a command may hold a password, in any spelling. Only what names an object or an action is kept.
xml::Element outline(const xml::Element& element) {
  xml::Element copy{.space = element.space, .name = element.name};
  if (element.name.ends_with("ID") || element.name.ends_with("Type")) copy.text = shown(element.name, element.text);
  for (const xml::Element& child : element.children) copy.children.push_back(outline(child));
  return copy;
}

engine::Command shown(const engine::Command& command) { return {outline(command.element)}; }

engine::Deploy shown(const engine::Deploy& deploy) {
  return {.database = {.name = "Database"}, .allow_data_loss = deploy.allow_data_loss};
}

engine::Request shown(const engine::Request& request) {
  engine::Request copy{.session = request.session, .session_id = request.session_id};
  std::visit([&](const auto& body) { copy.body = shown(body); }, request.body);
  for (const auto& [name, value] : request.properties.items()) copy.properties.set(name, shown(name, value));
  return copy;
}

/// They sort by time, and several servers may share a folder.
std::string new_name() {
  static std::atomic<std::uint64_t> count;
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return ck::format("{}-{}-{}", now / std::chrono::microseconds(1), ::getpid(), ++count);
}

}  // namespace

Recorder::Recorder(std::string folder, FailureListener on_failure)
    : folder_(std::move(folder)), on_failure_(std::move(on_failure)) {
  if (folder_.empty()) return;
  if (::mkdir(folder_.c_str(), S_IRWXU) != 0 && errno != EEXIST) fail_with_errno("create", folder_);
  if (::access((folder_ + "/").c_str(), W_OK) != 0) fail_with_errno("record in", folder_);
}

Recorder::Exchange::Exchange(const Recorder& recorder)
    : recorder_(recorder), stem_(recorder.folder_.empty() ? "" : recorder.folder_ + "/" + new_name()) {}

void Recorder::Exchange::add_request(const engine::Request& request) {
  attempt([&] {
    const std::string bytes = xmla::write_request(shown(request));
    Descriptor(stem_ + std::string(kRequestEnding), kNewFile).write(bytes.data(), bytes.size());
  });
}

void Recorder::Exchange::add_response(std::string_view bytes) {
  attempt([&] {
    if (!response_) response_.emplace(stem_ + kUnfinishedEnding, kNewFile);
    const auto write = [&](std::string_view part) { response_->write(part.data(), part.size()); };
    // The column in which `addToken` answers. Text has its `<` escaped, so this is found only as markup.
    constexpr std::string_view kToken = "<TOKEN>";
    for (std::size_t at = 0; (at = bytes.find(kToken)) != std::string_view::npos;) {
      write(bytes.substr(0, at + kToken.size()));
      write(source::kPasswordMask);
      bytes.remove_prefix(std::min(bytes.find('<', at + 1), bytes.size()));
    }
    write(bytes);
  });
}

void Recorder::Exchange::finish() {
  attempt([&] {
    response_.reset();
    const std::string path = stem_ + std::string(kResponseEnding);
    if (std::rename((stem_ + kUnfinishedEnding).c_str(), path.c_str()) != 0) fail_with_errno("write", path);
  });
}

void Recorder::Exchange::attempt(const std::function<void()>& write) {
  if (stem_.empty()) return;
  try {
    write();
  } catch (const std::exception& error) {
    stem_.clear();
    if (recorder_.on_failure_) recorder_.on_failure_(ck::format("A request was not recorded. {}", error.what()));
  }
}

}  // namespace ck::http
