#include "http/console_pages.h"

#include <algorithm>

#include "base/error.h"
#include "http/compression.h"
#include "http/console_files.h"

namespace ck::http {
namespace {

/// Nothing inline and nothing from elsewhere. With Trusted Types and no policy, no text can become markup.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

}  // namespace

std::optional<Reply> console_page(const Incoming& incoming) {
  const std::span<const ConsoleFile> files = console_files();
  const auto file = std::ranges::find(files, incoming.path, &ConsoleFile::path);
  if (file == files.end()) return std::nullopt;
  if (incoming.method != "GET" && incoming.method != "HEAD") {
    return Reply{.status = 405,
                 .body = "The console is read with GET. XMLA is served at /xmla.\n",
                 .headers = {{"Allow", "GET, HEAD"}}};
  }
  // The name of an asset changes with its contents.
  const bool is_asset = file->path.starts_with("/assets/");
  const std::string tag = ck::format("\"{}\"", file->digest);
  Reply reply{.content_type = std::string(file->content_type),
              .headers = {{"Cache-Control", is_asset ? "max-age=31536000, immutable" : "no-cache"},
                          {"ETag", "W/" + tag},
                          {"Content-Security-Policy", kPolicy},
                          {"Cross-Origin-Opener-Policy", "same-origin"},
                          {"Referrer-Policy", "same-origin"}}};
  if (incoming.header("If-None-Match").contains(tag)) {
    reply.status = 304;
  } else if (takes_gzip(incoming) && file->gzipped.size() < file->plain.size() / 2) {
    reply.body.assign(file->gzipped.begin(), file->gzipped.end());
    reply.headers.emplace_back("Content-Encoding", "gzip");
  } else {
    reply.body.assign(file->plain.begin(), file->plain.end());
  }
  return reply;
}

}  // namespace ck::http
