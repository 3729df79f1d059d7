#pragma once

// The parts from which a sketch's ASSL is put together.

#include <string>
#include <string_view>
#include <vector>

#include "base/xml.h"
#include "support/statement.h"

namespace ck::tools::assl {

inline constexpr std::string_view kViewId = "View";

/// An element in the engine's namespace.
xml::Element element(std::string_view name, std::string_view text = "");
xml::Element element(std::string_view name, std::vector<xml::Element> children);
/// The element with an `xsi:type`.
xml::Element typed(std::string_view type, xml::Element element);
/// An element that begins with `ID` and `Name`.
xml::Element object(std::string_view kind, std::string_view id, std::vector<xml::Element> children = {});
/// A root element that has no `xmlns` gets the engine's namespace and the `xsi` prefix.
std::string with_namespaces(std::string_view text);
/// Reads an element, `with_namespaces`.
xml::Element parse(std::string_view text);

/// Sets the text at a dotted path, making what is missing.
void set(xml::Element& parent, std::string_view path, const std::string& text);
/// The element with the statement's `Name=Value` settings and `xml` children. Empty lists are left out.
xml::Element finished(const Statement& statement, xml::Element element);

std::string source_id(const Statement& root);
/// The `DataSourceView` for the sketch's tables, queries and relations.
xml::Element view(const Statement& root);
/// A `DataItem` with this element name for each of `a,b` or `table.a,b`.
std::vector<xml::Element> data_items(const Statement& root, std::string_view name, const std::string& default_table,
                                     const std::string& columns);
xml::Element dimension(const Statement& root, const Statement& statement);
xml::Element cube(const Statement& root, const Statement& statement);
/// Adds the roles of the sketch, with their permissions. The database need not be from it.
void add_roles(const Statement& root, xml::Element& database);

}  // namespace ck::tools::assl
