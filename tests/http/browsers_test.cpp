// Pages of other sites, compression, and clients that speak no HTTP.

#include <zlib.h>

#include <future>

#include "http/served.h"

namespace ck::test {
namespace {

using testing::Not;
using Wire = Served;

std::string from_page(std::string_view origin) {
  return ck::format("Origin: {}\r\nSec-Fetch-Site: cross-site\r\n", origin);
}

std::string unpacked(std::string bytes) {
  std::string text(1 << 20, '\0');
  z_stream stream{reinterpret_cast<Bytef*>(bytes.data()), static_cast<uInt>(bytes.size()), 0,
                  reinterpret_cast<Bytef*>(text.data()), static_cast<uInt>(text.size())};
  inflateInit2(&stream, MAX_WBITS + 16);
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  inflateEnd(&stream);
  return text.substr(0, stream.total_out);
}

TEST_F(Wire, LetsInThePagesOfAllowedOriginsAlone) {
  serving.allowed_origins = {"https://Reports.example.com:443/"};
  start();
  const auto preflight = [&](std::string_view origin) {
    RawClient client(url);
    client.write(ck::format("OPTIONS /xmla HTTP/1.1\r\n{}Access-Control-Request-Headers: authorization\r\n\r\n",
                            from_page(origin)));
    return client.read();
  };
  const auto query = [&](std::string_view origin, const std::string& login) {
    return RawClient(url).post(xmla::write_request(total_query()), from_page(origin) + login);
  };

  const std::string allowed = "https://reports.example.com";
  const auto is_marked = HasSubstr("Access-Control-Allow-Origin: " + allowed + "\r\n");
  EXPECT_EQ(preflight(allowed).status, 204);
  EXPECT_THAT(preflight(allowed).headers, testing::AllOf(is_marked, HasSubstr("Allow-Headers: authorization")));
  EXPECT_THAT(query(allowed, login_header()).headers, is_marked);
  EXPECT_THAT(query(allowed, login_header()).body, HasSubstr("30.5"));
  EXPECT_EQ(query(allowed, "").status, 401);

  for (const char* other : {"http://reports.example.com", "https://reports.example.com.example.org", "null"}) {
    for (const RawClient::Reply& reply : {preflight(other), query(other, login_header())}) {
      EXPECT_EQ(reply.status, 403) << other;
      EXPECT_THAT(reply.headers, Not(HasSubstr("Access-Control")));
    }
  }
}

TEST_F(Wire, TakesOnlyOneSiteAsAnOrigin) {
  engine.emplace(options);
  for (const char* origin : {"*", "null", "example.com", "https://*.example.com", "https://example.com/page"}) {
    serving.allowed_origins = {origin};
    EXPECT_THAT(error_of([&] { http::Server(*engine, serving); }), HasSubstr("is not an origin"));
  }
}

TEST_F(Wire, CompressesForClientsThatAsk) {
  start();
  const auto answer = [&](std::string_view encodings) {
    return RawClient(url).post(xmla::write_request({engine::Discover{"DISCOVER_KEYWORDS"}}),
                               ck::format("{}Accept-Encoding: {}\r\n", login_header(), encodings));
  };
  const std::string plain = answer("identity").body;
  EXPECT_EQ(answer("br, gzip;q=0.0").body, plain);
  for (const char* encodings : {"gzip", "br, GZIP ; q=0.5"}) {
    const RawClient::Reply reply = answer(encodings);
    EXPECT_THAT(reply.headers, HasSubstr("Content-Encoding: gzip"));
    EXPECT_EQ(unpacked(reply.body), plain);
  }
}

TEST_F(Wire, GoesOnAfterARequestThatStatesNoLength) {
  start();
  RawClient client(url);
  for (const char* method : {"DELETE", "POST", "GET"}) {
    client.write(ck::format("{} /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", method));
    EXPECT_EQ(client.read().body, "ok\n") << method;
  }
}

TEST_F(Wire, TellsTheLogWhichUrlANativeClientShouldUse) {
  std::promise<std::string> told;
  serving.on_refusal = [&](std::string_view message) { told.set_value(std::string(message)); };
  start();
  RawClient client(url);
  client.write(std::string("\x0E\x10\0\x04\0\0\0\x08\0\0\0\x01\0\0\0\0text/xml<\0\0\0", 28));
  EXPECT_EQ(client.read().status, 0);
  EXPECT_THAT(told.get_future().get(), testing::AllOf(HasSubstr("127.0.0.1 tried the native"), testing::EndsWith(url)));
}

}  // namespace
}  // namespace ck::test
