#include "dmx/filter.h"
#include "dmx/focus.h"
#include "dmx/views.h"

namespace ck::dmx {
namespace {

Relation with_structure_columns(Relation relation, Field::Access access) {
  const std::vector<mining::StructureColumn>& columns = relation.focus->structure().columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].table) relation.columns.emplace_back(structure_term(relation.focus, i)).field.access = access;
  }
  return relation;
}

Relation structure_cases(const mining::Structure& structure, const Context& context) {
  const auto focus = std::make_shared<Focus>(Focus::Kind::StructureCases, structure, context.job);
  focus->set_cases(context.host->cases(structure));
  return with_structure_columns(relation_at(focus), Field::Access::Shown);
}

Relation model_cases(std::shared_ptr<const mining::Trained> trained, bool with_tests, const Context& context) {
  const auto focus = std::make_shared<Focus>(Focus::Kind::ModelCases, std::move(trained), context.job);
  const auto choose = with_tests ? filtered_cases : training_cases;
  focus->set_cases(choose(focus->structure(), focus->model(), context.host->cases(focus->structure()), context.job));
  Relation relation = relation_at(focus);
  for (std::size_t i = 0; i < focus->model().columns.size(); ++i) {
    if (!focus->model().columns[i].table) relation.columns.push_back(model_term(focus, i));
  }
  return with_structure_columns(std::move(relation), Field::Access::Withheld);
}

const mining::Structure* find_structure(const Host& host, std::string_view name) {
  try {
    return &host.structure(name);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::NotFound) throw;
    return nullptr;
  }
}

Relation cases_of(const Source& source, const Context& context) {
  const Host& host = *context.host;
  if (source.kind == Source::Kind::StructureCases) return structure_cases(host.structure(source.name.text), context);
  std::shared_ptr<const mining::Trained> trained;
  try {
    trained = host.model(source.name.text, Host::Use::DrillThrough);
  } catch (const Error& error) {
    if (source.kind != Source::Kind::Cases || error.kind() != ErrorKind::NotFound) throw;
    const mining::Structure* structure = find_structure(host, source.name.text);
    if (structure == nullptr) throw;
    return structure_cases(*structure, context);
  }
  return model_cases(std::move(trained), source.kind != Source::Kind::SampleCases, context);
}

}  // namespace

Relation bind_cases(const Source& source, const Context& context) {
  Relation relation = cases_of(source, context);
  qualify(relation.columns, source.name.text);
  qualify(relation.columns, source.alias);
  return relation;
}

}  // namespace ck::dmx
