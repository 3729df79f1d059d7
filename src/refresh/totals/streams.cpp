#include "refresh/totals/streams.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"

namespace ck::refresh {

void for_each_stream(std::span<Sources::Rows> queries, const Sources& sources,
                     const std::function<void(std::size_t query, source::Stream& stream)>& read) {
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  std::size_t width = 1;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (!queries[q].streams.empty()) width = std::max(width, sources.environment.width(queries[q].concurrency));
    for (std::size_t s = 0; s < queries[q].streams.size(); ++s) tasks.emplace_back(q, s);
  }
  parallel_for(tasks.size(), width, [&](std::size_t, std::size_t t) {
    sources.job.cancellation.poll();
    const auto [q, s] = tasks[t];
    const std::unique_ptr<source::Stream> stream = std::move(queries[q].streams[s]);
    read(q, *stream);
  });
}

bool concerns_one_query(const Error& error) {
  using enum ErrorKind;
  return std::ranges::contains(std::array{Source, Syntax, Invalid, NotFound, Unsupported}, error.kind());
}

}  // namespace ck::refresh
