#include "xmla/response.h"

#include "base/text.h"
#include "base/xml_access.h"
#include "base/xml_stream.h"
#include "xmla/cellset.h"
#include "xmla/rowset.h"

namespace ck::xmla {
namespace {

using engine::Response;
using engine::Result;

constexpr std::string_view kWarningCode = "1107230720";     // 0x41FF0000, among our own codes.
constexpr std::string_view kKeyWarningCode = "1092550657";  // 0x411F0001
constexpr std::string_view kAbandonedCode = "3239837702";   // 0xC11C0006
constexpr std::string_view kAbandoned = "The command was cancelled, because another in its transaction failed.";

void begin_envelope(std::string_view session_id, Output& out) {
  out.raw(R"(<?xml version="1.0" encoding="utf-8"?><soap:Envelope xmlns:soap=")", kSoapSpace, "\">");
  // Microsoft's libraries cannot read an empty header.
  if (!session_id.empty()) {
    out.raw("<soap:Header><Session xmlns=\"", kXmlaSpace, "\"").attribute("SessionId", session_id);
    out.raw("/></soap:Header>");
  }
  out.raw("<soap:Body>");
}

std::string end_envelope(Output& out) { return out.raw("</soap:Body></soap:Envelope>").take(); }

void write_message(std::string_view element, std::string_view code, std::string_view text, Output& out) {
  out.raw("<", element, " ", element, "Code=\"", code, "\"").attribute("Description", text);
  out.raw(R"( Source="Cubekiln" HelpFile=""/>)");
}

void write_error(const Error& error, Output& out) {
  write_message("Error", std::to_string(error_code(error.kind())), error.what(), out);
}

std::string fault_envelope(const Error& error, std::string_view session_id) {
  Output out;
  begin_envelope(session_id, out);
  out.raw("<soap:Fault>").text_element("faultcode", format("XMLAnalysisError.0x{:08x}", error_code(error.kind())));
  out.text_element("faultstring", error.what()).raw("<detail>");
  write_error(error, out);
  return end_envelope(out.raw("</detail></soap:Fault>"));
}

void write_root(const Result& result, std::string_view content, Output& out) {
  const auto write_parts = [&](std::string_view space, const auto& answer) {
    out.raw(space, "\"", kTypePrefixes, ">");
    if (!equals_ignoring_case(content, "Data")) write_schema(answer, out);
    if (!equals_ignoring_case(content, "Schema")) write_data(answer, out);
  };
  const bool failed = result.error || result.abandoned;
  const bool has_messages = failed || !result.warnings.empty();
  out.raw("<root");
  if (!result.name.empty()) out.attribute("name", result.name);
  out.raw(" xmlns=\"");
  if (result.rowset) {
    write_parts(kRowsetSpace, *result.rowset);
  } else if (result.cellset) {
    write_parts(kCellSetSpace, *result.cellset);
  } else {
    out.raw(kEmptySpace, has_messages ? "\">" : "\"/>");
    if (!has_messages) return;
  }
  if (failed) out.raw("<Exception xmlns=\"", kExceptionSpace, "\"/>");
  if (has_messages) {
    out.raw("<Messages xmlns=\"", kExceptionSpace, "\">");
    if (result.error) write_error(*result.error, out);
    if (result.abandoned) write_message("Error", kAbandonedCode, kAbandoned, out);
    for (const auto& [text, key_error] : result.warnings) {
      write_message("Warning", key_error ? kKeyWarningCode : kWarningCode, text, out);
    }
    out.raw("</Messages>");
  }
  out.raw("</root>");
}

Error read_error(const xml::Element& message) {
  return {error_kind(attribute_text(message, "ErrorCode")), std::string(attribute_text(message, "Description"))};
}

/// Reads the rows of rowsets while they are parsed, so that their number is not limited by that of a tree's elements.
class RowsetStream {
 public:
  /// A root's first row stays in the tree, to show that it has a reader.
  bool take(const xml::Element& row, std::span<const xml::Element> around) {
    const xml::Element& root = around.back();
    if (root.space != kRowsetSpace || std::ranges::contains(around, "row", &xml::Element::name)) return false;
    const bool is_first = root.child("row") == nullptr;
    if (is_first) readers_.emplace_back(root);
    readers_.back().add(row);
    return !is_first;
  }

  /// For each root of a rowset, in their order.
  engine::Rowset next(const xml::Element& root) {
    return root.child("row") != nullptr ? readers_.at(done_++).finish() : RowsetReader(root).finish();
  }

 private:
  std::vector<RowsetReader> readers_;
  std::size_t done_ = 0;
};

Result read_root(const xml::Element& root, RowsetStream& rowsets) {
  Result result;
  auto rowset = root.space == kRowsetSpace ? std::optional(rowsets.next(root)) : std::nullopt;
  for (const xml::Element& message : root.items("Messages")) {
    if (message.name == "Warning") {
      result.warnings.push_back({std::string(attribute_text(message, "Description")),
                                 attribute_text(message, "WarningCode") == kKeyWarningCode});
    } else if (attribute_text(message, "ErrorCode") == kAbandonedCode) {
      result.abandoned = true;
    } else if (message.name == "Error" && !result.error) {
      result.error = read_error(message);
    }
  }
  if (result.error) return result;
  result.rowset = std::move(rowset);
  if (root.space == kCellSetSpace) result.cellset = read_cellset(root);
  return result;
}

}  // namespace

std::string write_fault(const Error& error) { return fault_envelope(error, ""); }

std::string write_response(const engine::Request& request, const Response& response, std::size_t max_bytes) {
  if (response.shape == Response::Shape::Fault) return fault_envelope(*response.error(), response.session_id);
  const std::string_view method = std::holds_alternative<engine::Discover>(request.body) ? "Discover" : "Execute";
  const std::string_view holder = response.shape == Response::Shape::Batch      ? "results"
                                  : response.shape == Response::Shape::Affected ? "AffectedObjects"
                                                                                : "";
  Output out(max_bytes);
  begin_envelope(response.session_id, out);
  out.raw("<", method, "Response xmlns=\"", kXmlaSpace, "\"><return>");
  if (!holder.empty()) out.raw("<", holder).attribute("xmlns", kResultsSpace);
  if (response.shape == Response::Shape::Affected) {
    const auto& [database, before, after] = response.affected;
    out.attribute("name", database).attribute("BaseVersion", std::to_string(before));
    out.attribute("CurrentVersion", std::to_string(after));
  }
  if (!holder.empty()) out.raw(">");
  for (const Result& result : response.results) write_root(result, request.properties.get("Content"), out);
  if (!holder.empty()) out.raw("</", holder, ">");
  return end_envelope(out.raw("</return></", method, "Response>"));
}

Response read_response(std::string_view bytes) {
  RowsetStream rowsets;
  const xml::Element envelope = xml::parse_taking(bytes, "row", std::bind_front(&RowsetStream::take, &rowsets));
  const std::vector<xml::Element>& body = envelope.items("Body");
  if (envelope.space != kSoapSpace || body.size() != 1) fail(ErrorKind::Invalid, "The server's answer is not XMLA.");
  Response response;
  if (const xml::Element& fault = body.front(); fault.name == "Fault") {
    const std::vector<xml::Element>& detail = fault.items("detail");
    const ErrorKind kind = detail.empty() ? ErrorKind::Internal : read_error(detail.front()).kind();
    response = Response::fault({kind, std::string(fault.child_text("faultstring"))});
  } else {
    const xml::Element& answer = required_child(body.front(), "return");
    const xml::Element* batch = answer.child(answer.child("results") != nullptr ? "results" : "AffectedObjects");
    if (batch != nullptr) response.shape = Response::Shape::Batch;
    for (const xml::Element& root : (batch != nullptr ? *batch : answer).children) {
      response.results.push_back(read_root(root, rowsets));
    }
  }
  for (const xml::Element& header : envelope.items("Header")) {
    if (header.name == "Session") response.session_id = attribute_text(header, "SessionId");
  }
  return response;
}

}  // namespace ck::xmla
