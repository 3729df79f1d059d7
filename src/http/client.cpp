#include "http/client.h"

#include <unistd.h>

#include "base/text.h"
#include "base/watchdog.h"
#include "engine/data_folder.h"
#include "engine/traces/commands.h"
#include "http/basic_login.h"
#include "http/wire.h"
#include "xmla/request.h"
#include "xmla/response.h"
#include "xmla/stream.h"

namespace ck::http {
namespace {

class Client : public engine::Connection {
 public:
  Client(const Address& address, std::string path, const Headers& headers, const Trust& trust = {})
      : channel_(address, headers, trust), path_(std::move(path)) {}

  engine::Response execute(const engine::Request& request, const Job& job) override {
    if (xmla::is_streamed(request)) return engine::Response::fault(engine::traces::unstreamed());
    return read_reply(post(request, job));
  }

  engine::Response subscribe(const engine::Request& request, const Job& job, engine::RowSink& sink) override {
    xmla::StreamReader reader(sink);
    const Reply reply = post(request, job, [&](std::string_view piece) { return reader.read(piece), true; });
    return reply.status == 200 ? reader.finish() : read_reply(reply);
  }

 private:
  static engine::Response read_reply(const Reply& reply) {
    if (reply.status == 401)
      fail(ErrorKind::Denied, "The server refused the login: the user, password or token is wrong.");
    if (reply.status == 429) fail(ErrorKind::Denied, "{:.200}", trim(reply.body));
    if (reply.status != 200 && !reply.content_type.starts_with("text/xml")) {
      fail(reply.status == 413 || reply.status == 503 ? ErrorKind::Limit : ErrorKind::Invalid,
           "The server answered with HTTP status {}. {:.200}", reply.status, trim(reply.body));
    }
    return xmla::read_response(reply.body);
  }

  Reply post(const engine::Request& request, const Job& job, const Receiver& receive = {}) {
    const bool discovers = std::holds_alternative<engine::Discover>(request.body);
    const std::string action =
        format("\"urn:schemas-microsoft-com:xml-analysis:{}\"", discovers ? "Discover" : "Execute");
    // The server cancels the work of a client that hangs up.
    const Watchdog::Watch watch(watchdog_, [&] {
      if (job.cancellation.cancelled()) channel_.abort();
    });
    try {
      job.cancellation.poll();
      return channel_.post(path_, {{"SOAPAction", action}}, xmla::write_request(request), receive);
    } catch (const Error&) {
      job.cancellation.poll();
      throw;
    }
  }

  Channel channel_;
  std::string path_;
  Watchdog watchdog_;
};

}  // namespace

std::unique_ptr<engine::Connection> connect(const std::string& url, const Credentials& credentials) {
  const Trust trust{ascii_lower(url).starts_with("https://"), credentials.authorities_file};
  const std::string_view scheme = trust.uses_tls ? "https://" : "http://";
  // The URL is not repeated in errors, as it may hold a password.
  if (!ascii_lower(url).starts_with(scheme) || url.contains('@')) {
    fail(ErrorKind::Invalid, "A server's URL looks like http://127.0.0.1:2383/xmla, with no user or password in it.");
  }
  const std::size_t slash = std::min(url.find('/', scheme.size()), url.size());
  std::string authority = url.substr(scheme.size(), slash - scheme.size());
  if (!authority.contains(':') || authority.ends_with(']')) authority += trust.uses_tls ? ":443" : ":80";
  const Address address = Address::parse(authority);
  if (!trust.uses_tls && !credentials.plain_http && !address.is_loopback()) {
    fail(ErrorKind::Denied,
         "http:// would send the login to {} unencrypted. Use https://, or pass --plain-http on a network that you "
         "trust.",
         address.to_string());
  }
  const std::string login =
      credentials.token.empty() ? write_login({credentials.user, credentials.password}) : "Bearer " + credentials.token;
  return std::make_unique<Client>(address, url.size() - slash > 1 ? url.substr(slash) : "/xmla",
                                  Headers{{"Authorization", login}}, trust);
}

std::unique_ptr<engine::Connection> connect_to_peer(const std::string& url, const std::string& user,
                                                    const std::string& password) {
  return connect(url, user.empty() ? Credentials{.token = password} : Credentials{user, password});
}

std::unique_ptr<engine::Connection> connect_to_folder(const engine::Options& options) {
  if (auto opened = engine::Engine::try_open(options))
    return engine::connect(std::move(opened), engine::Background::Awaited);
  const std::string socket = engine::resolve_path(options.folder) + engine::kSocketFile;
  if (::access(socket.c_str(), F_OK) != 0) {
    fail(ErrorKind::Storage,
         "The data folder '{}' is in use by another process, which is not a server. Wait for it to end; commands can "
         "run side by side while `cubekiln serve` has the folder.",
         options.folder);
  }
  return std::make_unique<Client>(Address{.host = socket, .is_file = true}, "/xmla", Headers{});
}

}  // namespace ck::http
