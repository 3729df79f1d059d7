#include "http/xmla_route.h"

#include "base/memory.h"
#include "xmla/request.h"
#include "xmla/response.h"

namespace ck::http {

Reply XmlaRoute::answer(const Incoming& incoming, const engine::Caller& caller) {
  // Faults go with status 200 too, as olap4j loses their text otherwise.
  Reply reply{.content_type = "text/xml; charset=utf-8"};
  try {
    const std::string body = incoming.read_body();
    // The text of an answer can be far larger than the answer. The engine has a claim of its own for its work.
    Cancellation unheeded;
    const memory::Claim claim(unheeded);
    const engine::Request request = xmla::read_request(body);
    reply.body = xmla::write_response(request, execute(request, caller, incoming.client_is_gone));
  } catch (const std::exception&) {
    reply.body = xmla::write_fault(engine::current_error());
  }
  return reply;
}

engine::Response XmlaRoute::execute(const engine::Request& request, const engine::Caller& caller,
                                    const std::function<bool()>& client_is_gone, engine::RowSink* sink) {
  Job job{Cancellation(&stopping_)};
  const Watchdog::Watch watch(watchdog_, [&] {
    if (client_is_gone()) job.cancellation.cancel();
  });
  return engine_.execute(request, caller, job, sink);
}

}  // namespace ck::http
