#include "xmla/request.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/xml_access.h"
#include "xmla/output.h"

namespace ck::xmla {
namespace {

using engine::Request;

/// Of our one command that Analysis Services lacks, `Deploy`.
constexpr std::string_view kOwnSpace = "urn:cubekiln";

/// They state what the client can do, and need no answer.
constexpr auto kInformativeHeaders = std::to_array<std::string_view>(
    {"Version", "NamespaceCompatibility", "BeginGetSessionToken", "ProtocolCapabilities"});

xml::Element& only_child(xml::Element& parent) {
  if (parent.children.size() != 1) {
    fail(ErrorKind::Invalid, "{} at line {} must hold one element, not {}.{}", parent.name, parent.line,
         parent.children.size(), parent.name == "Command" ? " Text belongs in Statement, and commands in Batch." : "");
  }
  return parent.children.front();
}

void read_header(const xml::Element& header, Request& request) {
  const bool is_xmla = header.space == kXmlaSpace;
  if (is_xmla && header.name == "BeginSession") {
    request.session = Request::Session::Begin;
  } else if (is_xmla && (header.name == "Session" || header.name == "EndSession")) {
    request.session = header.name == "Session" ? Request::Session::Use : Request::Session::End;
    request.session_id = attribute_text(header, "SessionId");
  } else if (!std::ranges::contains(kInformativeHeaders, header.name) &&
             engine::read_flag(attribute_text(header, "mustUnderstand"), "mustUnderstand")) {
    fail(ErrorKind::Unsupported, "The SOAP header {} of namespace '{}' is not supported.", header.name, header.space);
  }
}

engine::Deploy read_deploy(xml::Element& command) {
  engine::Deploy deploy{.allow_data_loss =
                            engine::read_flag(attribute_text(command, "AllowDataLoss"), "AllowDataLoss")};
  for (const xml::Element& source : command.items("Sources")) {
    deploy.sources[std::string(attribute_text(source, "ID"))] = source.text;
  }
  if (command.child("Bim") != nullptr) {
    deploy.bim = std::move(required_child(command, "Bim").text);
  } else {
    deploy.database = std::move(required_child(command, "Database"));
  }
  return deploy;
}

void read_command(xml::Element& command, Request& request) {
  if (command.name == "Statement") {
    if (!command.children.empty()) {
      fail(ErrorKind::Invalid, "Statement at line {} must hold only text. Escape each < in it as &lt;.", command.line);
    }
    request.body = engine::Statement{std::move(command.text)};
  } else if (command.name == "Deploy" && command.space == kOwnSpace) {
    request.body = read_deploy(command);
  } else {
    request.body = engine::Command{std::move(command)};
  }
}

void read_method(xml::Element& method, Request& request) {
  if (method.space != kXmlaSpace || (method.name != "Discover" && method.name != "Execute")) {
    fail(ErrorKind::Invalid, "Expected Discover or Execute with xmlns=\"{}\" at line {}, found {} with xmlns=\"{}\".",
         kXmlaSpace, method.line, method.name, method.space);
  }
  for (const xml::Element& property : engine::list_items(method, "Properties", "PropertyList")) {
    request.properties.set(property.name, trim(property.text));
  }
  if (method.name == "Discover") {
    request.body = engine::read_discover(method);
    return;
  }
  read_command(only_child(required_child(method, "Command")), request);
  for (const xml::Element& parameter : method.items("Parameters")) {
    auto* statement = std::get_if<engine::Statement>(&request.body);
    if (statement == nullptr) fail(ErrorKind::Unsupported, "Parameters are supported only with a Statement.");
    statement->parameters[std::string(parameter.child_text("Name"))] = read_value(required_child(parameter, "Value"));
  }
}

Request read_envelope(xml::Element& envelope) {
  if (envelope.name != "Envelope" || envelope.space != kSoapSpace) {
    fail(ErrorKind::Invalid, "Expected Envelope with xmlns=\"{}\", found {} with xmlns=\"{}\".", kSoapSpace,
         envelope.name, envelope.space);
  }
  Request request;
  for (const xml::Element& header : envelope.items("Header")) read_header(header, request);
  read_method(only_child(required_child(envelope, "Body")), request);
  return request;
}

void write_session(const Request& request, Output& out) {
  if (request.session == Request::Session::None) return;
  const bool begins = request.session == Request::Session::Begin;
  out.raw("<soap:Header><", begins                                     ? "BeginSession"
                            : request.session == Request::Session::Use ? "Session"
                                                                       : "EndSession");
  if (!begins) out.attribute("SessionId", request.session_id);
  out.attribute("xmlns", kXmlaSpace).raw(" soap:mustUnderstand=\"1\"/></soap:Header>");
}

void write_body(const engine::Discover& discover, Output& out) {
  out.text_element("RequestType", discover.type).raw("<Restrictions><RestrictionList>");
  for (const auto& [name, values] : discover.restrictions) {
    const std::string element = xml::encode_name(name);
    out.raw("<", element, ">");
    for (const std::string& value : values) {
      if (values.size() == 1) {
        out.text(value);
      } else {
        out.text_element("Value", value);
      }
    }
    out.raw("</", element, ">");
  }
  out.raw("</RestrictionList></Restrictions>");
}

void write_body(const engine::Statement& statement, Output& out) {
  out.raw("<Command>").text_element("Statement", statement.text).raw("</Command>");
}

void write_body(const engine::Command& command, Output& out) {
  out.raw("<Command>", xml::to_string(command.element), "</Command>");
}

void write_body(const engine::Deploy& deploy, Output& out) {
  out.raw("<Command><Deploy").attribute("xmlns", kOwnSpace).attribute("AllowDataLoss", to_text(deploy.allow_data_loss));
  out.raw("><Sources>");
  for (const auto& [id, url] : deploy.sources)
    out.raw("<Source").attribute("ID", id).raw(">").text(url).raw("</Source>");
  out.raw("</Sources>");
  deploy.bim.empty() ? out.raw(xml::to_string(deploy.database)) : out.text_element("Bim", deploy.bim);
  out.raw("</Deploy></Command>");
}

void write_parameters(const engine::Statement& statement, Output& out) {
  if (statement.parameters.empty()) return;
  out.raw("<Parameters", kTypePrefixes, ">");
  for (const auto& [name, value] : statement.parameters) {
    out.raw("<Parameter>").text_element("Name", name).typed_element("Value", value);
    out.raw(value.is_null() ? "<Value xsi:nil=\"true\"/>" : "", "</Parameter>");
  }
  out.raw("</Parameters>");
}

}  // namespace

Request read_request(std::string_view bytes) {
  xml::Element envelope = engine::parse_request(bytes);
  return read_envelope(envelope);
}

Request request_from_text(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (!is_utf16 && !trim(text).starts_with('<')) return {engine::Statement{std::string(text)}};
  xml::Element root = engine::parse_request(text);
  if (root.name == "Envelope") return read_envelope(root);
  Request request;
  if (root.name == "Discover" || root.name == "Execute") {
    read_method(root, request);
  } else {
    read_command(root, request);
  }
  return request;
}

std::string write_request(const Request& request) {
  const std::string_view method = std::holds_alternative<engine::Discover>(request.body) ? "Discover" : "Execute";
  Output out;
  out.raw("<soap:Envelope").attribute("xmlns:soap", kSoapSpace).raw(">");
  write_session(request, out);
  out.raw("<soap:Body><", method).attribute("xmlns", kXmlaSpace).raw(">");
  std::visit([&](const auto& body) { write_body(body, out); }, request.body);
  out.raw("<Properties><PropertyList>");
  for (const auto& [name, value] : request.properties.items()) out.text_element(xml::encode_name(name), value);
  out.raw("</PropertyList></Properties>");
  if (const auto* statement = std::get_if<engine::Statement>(&request.body)) write_parameters(*statement, out);
  return out.raw("</", method, "></soap:Body></soap:Envelope>").take();
}

}  // namespace ck::xmla
