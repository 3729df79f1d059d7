#include "http/xmla_route.h"

#include "base/memory.h"
#include "xmla/request.h"
#include "xmla/response.h"
#include "xmla/stream.h"

namespace ck::http {

Reply XmlaRoute::answer(const Incoming& incoming, const engine::Caller& caller) {
  // Faults go with status 200 too, as olap4j loses their text otherwise.
  Reply reply{.content_type = "text/xml; charset=utf-8"};
  Recorder::Exchange exchange(recorder_);
  try {
    const std::string body = incoming.read_body();
    // The text of an answer can be far larger than the answer. The engine has a claim of its own for its work.
    Cancellation unheeded;
    const memory::Claim claim(unheeded);
    engine::Request request = xmla::read_request(body);
    if (xmla::is_streamed(request)) {
      reply.stream = [this, request = std::move(request), caller,
                      is_gone = incoming.client_is_gone](const Receiver& send) {
        Recorder::Exchange streamed(recorder_);
        streamed.add_request(request);
        xmla::StreamWriter writer([&](std::string_view piece) {
          streamed.add_response(piece);
          return send(piece);
        });
        while_wanted(is_gone, [&](const Job& job) {
          engine::Response response = engine_.execute(request, caller, job, &writer);
          writer.finish(request, explained(response));
        });
        streamed.finish();
      };
      return reply;
    }
    exchange.add_request(request);
    while_wanted(incoming.client_is_gone, [&](const Job& job) {
      engine_.answer(request, caller, job, [&](engine::Response& response) {
        reply.body = xmla::write_response(request, explained(response));
      });
    });
  } catch (const std::exception&) {
    reply.body = xmla::write_fault(engine::current_error());
  }
  exchange.add_response(reply.body);
  exchange.finish();
  return reply;
}

void XmlaRoute::while_wanted(const std::function<bool()>& client_is_gone, const std::function<void(const Job&)>& work) {
  Job job{Cancellation(&stopping_)};
  const Watchdog::Watch watch(watchdog_, [&] {
    if (client_is_gone()) job.cancellation.cancel();
  });
  work(job);
}

const engine::Response& XmlaRoute::explained(engine::Response& response) const {
  for (engine::Result& result : response.results) {
    if (!stopping_.cancelled() || !result.error || result.error->kind() != ErrorKind::Cancelled) continue;
    result.error = Error(ErrorKind::Cancelled, ck::format("{} The server is stopping.", result.error->what()));
  }
  return response;
}

}  // namespace ck::http
