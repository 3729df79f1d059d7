#pragma once

// The parts of lowering, some of which overrides use too.

#include "model/cube/gaps.h"
#include "model/tabular/check.h"
#include "model/tabular/model.h"
#include "source/m/query.h"

namespace ck::tmsl {

star::DataSource lower_provider_source(const Object& source);
m::DataSource lower_structured_source(const Place& source, const Object& model);
/// Sets what a partition reads. `model` has its data sources.
void lower_partition_source(const Place& partition, const Object* source, const tabular::Model& model,
                            tabular::Partition& lowered, assl::Gaps& gaps);
/// Adds the tables that M text can name, after the shared expressions.
void share_tables(const Object& definition, const tabular::Model& model, m::Section& section);
/// For a model whose shared expressions are about to change.
void forget_policy_ranges(const Object& definition, tabular::Model& model);
/// Gives policy-range partitions that have none their expressions, once the section is complete.
void lower_policy_ranges(const Object& definition, const m::Section& section, tabular::Model& model);

/// With its columns, partitions, hierarchies and measures.
void lower_table(const Place& table, const Object& definition, tabular::Model& model, assl::Gaps& gaps);
void lower_relationships(const Object& definition, tabular::Model& model);
/// After the relationships.
void lower_aggregations(const Place& table, tabular::TableId id, tabular::Model& model);

}  // namespace ck::tmsl
