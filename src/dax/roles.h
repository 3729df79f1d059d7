#pragma once

// What the roles of a tabular model leave a caller: objects, and rows. Each of the roles may read the model.

#include <memory>
#include <string>
#include <vector>

#include "dax/query.h"
#include "semantic/role_evaluation.h"
#include "semantic/tabular/row_security.h"

namespace ck::dax {

/// The model with the same ids, in which nothing can name the tables and columns that all roles hide, or the measures
/// that need them: their names are empty, and a visible table does not list its hidden columns. Null if nothing is
/// hidden. Fails if the roles cannot be combined.
std::shared_ptr<const tabular::Model> visible_objects(const Program& whole, semantic::RoleList roles);

/// The rows that any of the roles shows. Their filters read the whole model.
semantic::RowSecurity visible_rows(const Program& whole, semantic::RoleList roles, const Caller& caller,
                                   bool tells_causes, const scan::TableScanner& scanner, const Job& job,
                                   semantic::Premises& premises);

/// For `deploy`: why each of the role's filters that is wrong is so. It needs no data.
std::vector<std::string> role_flaws(const Program& whole, const model::Role& role);

}  // namespace ck::dax
