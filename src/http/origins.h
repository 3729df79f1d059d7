#pragma once

#include <string>
#include <vector>

#include "http/wire.h"

namespace ck::http {

/// The other sites whose pages may use the server, and what CORS has it tell their browsers.
class Origins {
 public:
  /// Fails unless each is a scheme and a host, with or without a port.
  explicit Origins(std::vector<std::string> allowed);

  /// A browser that remembers the login would add it to a request that any web page makes.
  bool forbids(const Incoming& incoming) const;
  /// The answer to the `OPTIONS` with which a browser asks for leave.
  Reply answer_preflight(const Incoming& incoming) const;
  /// Lets an allowed page read the reply.
  void mark(const Incoming& incoming, Reply& reply) const;

 private:
  bool allows(const Incoming& incoming) const;

  std::vector<std::string> allowed_;
};

/// Fails for a page of another site in a browser that does not send `Sec-Fetch-Site`, which `Origins` looks at.
void refuse_other_sites(const Incoming& incoming);

}  // namespace ck::http
