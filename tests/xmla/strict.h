#pragma once

// What Microsoft's libraries and Excel insist on in a response. Most of them fail silently or obscurely when a rule is
// broken, and olap4j checks none, so every response of the tests passes through here.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/xml.h"
#include "engine/request.h"
#include "xmla/response.h"

namespace ck::test {

class StrictChecker {
 public:
  StrictChecker(const engine::Request& request, std::string_view bytes) : request_(request) {
    for (const std::string_view banned : {"<soap:Header/>", "<Tuple/>"}) {
      require(!bytes.contains(banned), ck::format("no {}", banned));
    }
    try {
      check_envelope(xml::parse(bytes));
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }

  std::vector<std::string> faults;

 private:
  using Element = xml::Element;
  static constexpr std::string_view kXmla = "urn:schemas-microsoft-com:xml-analysis";

  void require(bool holds, std::string_view rule) {
    if (!holds && faults.size() < 20) faults.push_back(ck::format("expected {}", rule));
  }

  static const Element& child(const Element& parent, std::string_view name) {
    if (parent.child(name) == nullptr) fail(ErrorKind::Invalid, "expected {} in {}", name, parent.name);
    return *parent.child(name);
  }

  static const std::string& attribute(const Element& element, std::string_view name) {
    if (element.attribute(name) == nullptr) fail(ErrorKind::Invalid, "expected {} on {}", name, element.name);
    return *element.attribute(name);
  }

  void check_envelope(const Element& envelope) {
    require(envelope.name == "Envelope" && envelope.space == "http://schemas.xmlsoap.org/soap/envelope/", "SOAP 1.1");
    if (const Element* header = envelope.child("Header")) {
      const Element& session = child(*header, "Session");
      require(session.space == kXmla && !attribute(session, "SessionId").empty(), "a session's ID");
    }
    if (const Element* fault = child(envelope, "Body").child("Fault")) {
      require(fault->child_text("faultcode").starts_with("XMLAnalysisError.0x"), "a fault code");
      require(!fault->child_text("faultstring").empty(), "a fault's text");
      return check_message(child(child(*fault, "detail"), "Error"));
    }
    require(request_.session != engine::Request::Session::Begin || envelope.child("Header"), "a Session header");
    const bool discovers = std::holds_alternative<engine::Discover>(request_.body);
    const Element& method = child(child(envelope, "Body"), discovers ? "DiscoverResponse" : "ExecuteResponse");
    require(method.space == kXmla, "the response in XMLA's namespace");
    const Element& answer = child(method, "return");
    require(answer.children.size() == 1, "one answer");
    const Element* results = answer.child(answer.child("results") != nullptr ? "results" : "AffectedObjects");
    require(!results || results->space == "http://schemas.microsoft.com/analysisservices/2003/xmla-multipleresults",
            "the namespace of multiple results");
    for (const Element& root : (results != nullptr ? *results : answer).children) check_root(root, discovers);
    if (results != nullptr) check_model(*results);
  }

  /// What TOM reads. With a root missing it loads a wrong model, and says nothing.
  void check_model(const Element& results) {
    const auto* command = std::get_if<engine::Command>(&request_.body);
    const bool loads = command != nullptr && command->only_discovers();
    if (!loads && results.name != "AffectedObjects") return;
    if (loads) {
      require(results.children.size() == command->element.children.size(), "a root for each Discover");
    } else {
      for (const char* version : {"BaseVersion", "CurrentVersion"}) check_value(attribute(results, version), "long");
    }
    for (std::size_t i = 0; i < results.children.size() && faults.empty(); ++i) {
      if (loads && !command->element.children[i].child_text("RequestType").starts_with("TMSCHEMA_")) continue;
      std::set<std::string> columns;
      for (const Element& column : row_type(results.children[i]).items("sequence")) {
        const std::string& name = *columns.insert(attribute(column, "name")).first;
        require(!name.ends_with("ID") || name == "MemberID" || attribute(column, "type") == "xsd:unsignedLong", name);
      }
      require(loads || columns.contains("ImpactType"), "ImpactType");
      if (attribute(results.children[i], "name") != "Model") continue;
      require(columns.contains("Version") && columns.contains("Collation"), "the model's Version and Collation");
    }
  }

  void check_message(const Element& message) {
    require(message.name == "Error" || message.name == "Warning", "only errors and warnings as messages");
    check_value(attribute(message, message.name + "Code"), "unsignedInt");
    require(!attribute(message, "Description").empty(), "a description");
  }

  void check_root(const Element& root, bool discovers) {
    require(root.name == "root" && root.space.starts_with(kXmla), "a root");
    const std::string kind = root.space.substr(std::min(root.space.size(), kXmla.size()));
    const std::string content = ascii_lower(request_.properties.get("Content"));
    const bool has_schema = !root.children.empty() && root.children[0].name == "schema";
    require(has_schema == (kind != ":empty" && content != "data"), "a schema first, except in an empty root");
    const std::string_view impact = request_.properties.get("ImpactAnalysis");
    const bool plans = (impact == "1" || impact == "true") && std::holds_alternative<engine::Command>(request_.body);
    require(kind == ":rowset" || !(discovers || plans), "a rowset");
    require(kind == ":rowset" || kind == ":mddataset" || kind == ":empty", "a known kind of root");
    if (kind == ":rowset" && has_schema) check_rowset(root);
    if (plans) check_impacts(root);
    if (kind == ":mddataset" && content != "schema") check_cellset(root);

    const Element* messages = root.child("Messages");
    require((root.child("Exception") != nullptr) == (messages && messages->child("Error")), "Exception with Error");
    if (messages == nullptr) return;
    require(messages == &root.children.back() && messages->space == ck::format("{}:exception", kXmla), "messages last");
    for (const Element& message : messages->children) check_message(message);
  }

  /// A client converts the text to the declared type, and throws if it cannot.
  void check_value(const std::string& text, std::string_view type) {
    using Range = std::pair<double, double>;
    static const std::map<std::string_view, Range> kIntegers = {
        {"short", {-32768, 32767}},       {"unsignedShort", {0, 65535}}, {"int", {-2147483648.0, 2147483647}},
        {"unsignedInt", {0, 4294967295}}, {"long", {-1e19, 1e19}},       {"unsignedLong", {0, 2e19}}};
    const auto made_of = [&](std::string_view allowed) {
      return !text.empty() && text.find_first_not_of(allowed) == std::string::npos;
    };
    type = type.substr(type.find(':') + 1);
    bool valid = type == "string";
    if (const auto range = kIntegers.find(type); range != kIntegers.end()) {
      valid =
          made_of("-0123456789") && std::stod(text) >= range->second.first && std::stod(text) <= range->second.second;
    }
    if (type == "decimal") valid = made_of("-.0123456789");
    if (type == "double") valid = made_of("+-.0123456789eE") || text == "INF" || text == "-INF" || text == "NaN";
    if (type == "boolean") valid = text == "true" || text == "false";
    if (type == "dateTime") valid = made_of("-:.T0123456789") && text.size() >= 19 && text[10] == 'T';
    if (type == "uuid") valid = made_of("-0123456789abcdefABCDEF") && text.size() == 36;
    if (!valid) require(false, ck::format("'{}' to be of type '{}'", text, type));
  }

  /// Clients read by position, so the children must follow the declarations' order.
  void check_record(const Element& record, const std::vector<Element>& declared, bool by_name_attribute) {
    auto next = declared.begin();
    for (const Element& cell : record.children) {
      next = std::find_if(next, declared.end(), [&](const Element& declaration) {
        return (by_name_attribute ? attribute(declaration, "name") : declaration.name) == cell.name;
      });
      if (next == declared.end()) return require(false, ck::format("{} to be declared, in order, once", cell.name));
      require(cell.attribute("nil") == nullptr, "no xsi:nil");
      const std::string* type = next->attribute("type");
      if (const Element* nested = next->child("complexType")) {
        check_record(cell, nested->items("sequence"), true);
      } else if (type != nullptr && *type == "xmlDocument") {
        require(cell.children.size() == 1, "a document as markup");
      } else if (const Element* error = cell.child("Error")) {
        require(!error->child_text("Description").empty(), "a cell error's text");
      } else {
        check_value(cell.text, type != nullptr ? *type : cell.type());
      }
      if (next->attribute("maxOccurs") == nullptr) ++next;
    }
  }

  static const Element& row_type(const Element& root) {
    for (const Element& part : root.items("schema")) {
      if (part.name == "complexType" && attribute(part, "name") == "row") return part;
    }
    fail(ErrorKind::Invalid, "expected the type of a row");
  }

  void check_rowset(const Element& root) {
    const std::vector<Element>& columns = row_type(root).items("sequence");
    std::set<std::string> names;
    for (const Element& column : columns) {
      attribute(column, "field");
      require(names.insert(attribute(column, "name")).second, "each column once");
    }
    for (const Element& record : root.children) {
      if (record.name == "row") check_record(record, columns, true);
    }
  }

  /// AMO reads these by position, and none may be missing.
  void check_impacts(const Element& root) {
    for (const Element& row : root.children) {
      if (row.name != "row") continue;
      std::string names;
      for (const Element& cell : row.children) names += cell.name + " ";
      require(names == "Object Impact Severity Faultcode Description ", "the five columns of an impact");
      child(child(child(row, "Object"), "Object"), "DatabaseID");
    }
  }

  void check_declarations(const Element& info) {
    std::set<std::string> names;
    for (const Element& declaration : info.children) {
      require(!attribute(declaration, "name").empty() && names.insert(declaration.name).second, "each property once");
    }
  }

  void check_cellset(const Element& root) {
    const Element& info = child(root, "OlapInfo");
    require(!child(child(info, "CubeInfo"), "Cube").child_text("CubeName").empty(), "the cube's name");
    const auto& declared = child(info, "AxesInfo").children;
    const auto& axes = child(root, "Axes").children;
    if (axes.empty() || axes.size() != declared.size()) return require(false, "each axis to be declared");
    double cells = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::string name = i + 1 == axes.size() ? "SlicerAxis" : ck::format("Axis{}", i);
      require(attribute(axes[i], "name") == name && attribute(declared[i], "name") == name, name);
      const auto& tuples = child(axes[i], "Tuples").children;
      if (name != "SlicerAxis") cells *= static_cast<double>(tuples.size());
      for (const Element& hierarchy : declared[i].children) check_declarations(hierarchy);
      for (const Element& tuple : tuples) check_tuple(tuple, declared[i].children);
    }
    check_declarations(child(info, "CellInfo"));
    double previous = -1;
    for (const Element& cell : child(root, "CellData").children) {
      const double ordinal = std::stod(attribute(cell, "CellOrdinal"));
      require(ordinal > previous && ordinal < cells, "ordinals that ascend within the axes");
      previous = ordinal;
      check_record(cell, info.items("CellInfo"), false);
    }
  }

  void check_tuple(const Element& tuple, const std::vector<Element>& hierarchies) {
    if (tuple.children.size() != hierarchies.size()) return require(false, "a member for each hierarchy");
    for (std::size_t i = 0; i < hierarchies.size(); ++i) {
      const Element& member = tuple.children[i];
      require(attribute(member, "Hierarchy") == attribute(hierarchies[i], "name"), "hierarchies in declared order");
      for (const std::string_view name : {"UName", "Caption", "LName", "LNum", "DisplayInfo"}) child(member, name);
      check_record(member, hierarchies[i].children, false);
    }
  }

  const engine::Request& request_;
};

/// The rules that the response to this request breaks.
inline std::vector<std::string> strict_faults(const engine::Request& request, std::string_view response_bytes) {
  return StrictChecker(request, response_bytes).faults;
}

/// The response as XMLA. Fails if that breaks a rule.
inline std::string strict_text(const engine::Request& request, const engine::Response& response) {
  std::string text = xmla::write_response(request, response);
  const std::vector<std::string> faults = strict_faults(request, text);
  if (!faults.empty()) fail(ErrorKind::Internal, "A strict client {}.", faults.front());
  return text;
}

}  // namespace ck::test
