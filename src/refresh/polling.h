#pragma once

// The polling queries of proactive caching.

#include "model/caching.h"
#include "refresh/sources.h"
#include "refresh/verdict.h"

namespace ck::refresh {

/// What the queries answer now, as text that differs when that does.
std::string poll(const star::Caching& caching, star::SourceId source, const Sources& sources);

/// Decides the verdicts that have no reason yet, for the partitions that poll incrementally: rows after the polled
/// value of the last load are appended. One with no such value, or whose value has not risen from it, is left to be
/// compared with its source.
void judge_by_polling(std::span<Verdict> verdicts, const Sources& sources);

/// After the loads. A partition that was read whole keeps its polled value only if that held from before to after,
/// since nothing else says which rows it has.
void confirm_polling(std::span<Verdict> verdicts, const Sources& sources);

}  // namespace ck::refresh
