#include "xmla/stream.h"

#include <algorithm>

#include "xmla/response.h"
#include "xmla/rowset.h"

namespace ck::xmla {
namespace {

using engine::Response;

// Text in the answer has its `<` escaped, so these are found only as markup.
constexpr std::string_view kEndOfSchema = "</xsd:schema>";
constexpr std::string_view kEndOfRow = "</row>";

/// An ordinary answer with no rows, cut where the rows belong.
std::pair<std::string, std::string> halves(const Response& response) {
  const std::string whole = write_response({}, response);
  const std::size_t cut = whole.find(kEndOfSchema) + kEndOfSchema.size();
  return {whole.substr(0, cut), whole.substr(cut)};
}

std::string ending(engine::Result result) {
  result.rowset.emplace();
  return halves({.results = {std::move(result)}}).second;
}

}  // namespace

bool is_streamed(const engine::Request& request) {
  const auto* command = std::get_if<engine::Command>(&request.body);
  return command != nullptr && command->element.name == "Subscribe";
}

void StreamWriter::send(std::string_view bytes) {
  if (!send_(bytes)) fail(ErrorKind::Cancelled, "The subscriber has gone.");
}

void StreamWriter::begin(const engine::Rowset& heading, std::string_view session_id) {
  has_begun_ = true;
  send(halves({.results = {{.rowset = heading}}, .session_id = std::string(session_id)}).first);
}

void StreamWriter::take(const engine::Rowset& more) {
  Output out;
  write_data(more, out);
  // The line break is all there is of a heartbeat.
  send(out.raw("\n").take());
}

void StreamWriter::finish(const engine::Request& request, const Response& response) {
  send_(has_begun_ ? ending(response.results.front()) : write_response(request, response));
}

void StreamReader::read(std::string_view piece) {
  const std::size_t searched = unread_.size() - std::min(unread_.size(), kEndOfRow.size());
  unread_ += piece;
  const auto take_through = [&](std::size_t start, std::string_view mark) {
    std::string taken = unread_.substr(0, start + mark.size());
    unread_.erase(0, taken.size());
    return taken;
  };
  if (opening_.empty()) {
    const std::size_t end = unread_.find(kEndOfSchema);
    if (end == std::string::npos) return;
    opening_ = take_through(end, kEndOfSchema);
    const Response heading = read_response(opening_ + ending({}));
    sink_.begin(heading.rowset(), heading.session_id);
  } else if (unread_.find(kEndOfRow, searched) == std::string::npos) {
    return;
  }
  if (const std::size_t end = unread_.rfind(kEndOfRow); end != std::string::npos) {
    sink_.take(read_response(opening_ + take_through(end, kEndOfRow) + ending({})).rowset());
  }
}

Response StreamReader::finish() const { return read_response(opening_ + unread_); }

}  // namespace ck::xmla
