// DISCOVER_CSDL_METADATA, from which Power BI and DAX Studio make their field lists.

#include <charconv>

#include "base/text.h"
#include "engine/csdl/describe.h"
#include "engine/rowsets/for_dax.h"
#include "engine/rowsets/models.h"
#include "engine/views.h"
#include "mdx/prepared_cube.h"
#include "mdx/tabular_shape.h"
#include "model/perspective.h"

namespace ck::engine::rowsets {
namespace {

using enum Restriction::Test;

constexpr Field kColumns[] = {{"METADATA", Type::Xml}};
constexpr Restriction kRestrictions[] = {
    {"CATALOG_NAME", Type::String, Argument},
    {"PERSPECTIVE_NAME", Type::String, Argument},
    {"VERSION", Type::String, Argument},
    {"IGNORE_TRANSLATIONS", Type::Boolean, Argument},
};

/// The latest that is not after the one asked for.
csdl::Version version_of(std::string_view text) {
  using enum csdl::Version;
  if (text.empty()) return WithConstraints;
  std::pair<unsigned, unsigned> asked;
  const char* const point = std::from_chars(text.begin(), text.end(), asked.first).ptr;
  const bool has_minor =
      text.end() - point > 1 && *point == '.' && std::from_chars(point + 1, text.end(), asked.second).ptr == text.end();
  for (const csdl::Version version : {WithConstraints, WithCapabilities, WithHierarchies, First}) {
    const unsigned tenths = std::to_underlying(version);
    if (has_minor && asked >= std::pair(tenths / 10, tenths % 10)) return version;
  }
  fail(ErrorKind::Invalid, "The restriction VERSION takes 1.0, 1.1, 2.0 or 2.5, not '{:.200}'.", text);
}

csdl::Schema describe_model(const Answer& answer, const DatabaseState& database, const NamedCube& named) {
  const tmsl::Object tree = tree_of(database);
  const tmsl::Object* perspective =
      named.perspective ? tmsl::model_of(tree).find("perspectives", named.perspective->label.name) : nullptr;
  return csdl::describe(*shown_model(answer, database), tree, perspective);
}

csdl::Schema describe_cube(const ServerView& server, const DatabaseState& database, const NamedCube& named) {
  const auto cube = visible_cube(server, database, named);
  return csdl::describe(mdx::tabular_shape(*cube, named.perspective.get(), server.job),
                        named.perspective ? named.perspective->label : cube->cube().model().label,
                        locale_of(server.properties));
}

void list_metadata(Answer& answer) {
  const ServerView& server = answer.server();
  const csdl::Version version = version_of(trim(to_text(answer.single("VERSION"))));
  const std::string catalog = to_text(answer.single("CATALOG_NAME"));
  const auto database = catalog.empty() ? server.current() : server.named(catalog);
  const NamedCube named = find_cube(server, *database, to_text(answer.single("PERSPECTIVE_NAME")));
  if (named.own) fail(ErrorKind::Unsupported, "DISCOVER_CSDL_METADATA does not describe session cubes.");
  const int locale = answer.single("IGNORE_TRANSLATIONS") == true ? 0 : locale_of(server.properties);
  const csdl::Schema schema =
      database->model().tabular ? describe_model(answer, *database, named) : describe_cube(server, *database, named);
  answer.add({{"METADATA", csdl::write(schema, version, locale)}});
}

}  // namespace

const Schema kCsdlMetadata{"DISCOVER_CSDL_METADATA",
                           "87B86062-21C3-460F-B4F8-5BE98394F13B",
                           "A model or cube as the tables that DAX sees, in CSDL.",
                           kColumns,
                           kRestrictions,
                           list_metadata};

}  // namespace ck::engine::rowsets
