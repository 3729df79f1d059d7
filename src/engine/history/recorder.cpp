#include "engine/history/recorder.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/session_work.h"

namespace ck::engine::history {
namespace {

constexpr std::size_t kMaxSteps = 2000;
constexpr std::size_t kMaxWarnings = 100;

// In characters.
std::string short_text(std::string_view text) { return format("{:.300}", text); }
std::string long_text(std::string_view text) { return format("{:.2000}", text); }

Outcome outcome_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Refused: return Outcome::Refused;
    case ErrorKind::Denied: return Outcome::Denied;
    case ErrorKind::Cancelled: return Outcome::Cancelled;
    default: return Outcome::Failed;
  }
}

bool is_rejection(ErrorKind kind) {
  using enum ErrorKind;
  return kind == Denied || kind == NotFound || kind == Invalid || kind == Syntax || kind == Unsupported;
}

Target target_of(const DatabaseState& database) { return {database.model().id, database.model().label.name}; }

Target find_target(const Listing& listing, const std::string& text, bool is_id) {
  const auto named = std::ranges::find_if(
      listing.databases, [&](const auto& database) { return Collation().equal(database->model().label.name, text); });
  const auto identified = listing.find(folder_name(text)).state;
  if (identified && (is_id || named == listing.databases.end())) return target_of(*identified);
  return named != listing.databases.end() && !is_id ? target_of(**named) : Target{.name = short_text(text)};
}

}  // namespace

Recorder::Recorder(Catalog& catalog, const Job& job, const Caller& caller, const Properties& properties)
    : catalog_(catalog),
      history_(catalog.history()),
      job_(job),
      caller_(caller),
      run_{.user = short_text(caller.user),
           .application = short_text(properties.get("SspropInitAppName")),
           .request_id = short_text(properties.get("DbpropMsmdRequestID")),
           .started_at = catalog.options().clock()} {
  const std::scoped_lock lock(history_.mutex_);
  history_.recorders_[&job_] = this;
}

Recorder::~Recorder() {
  const std::scoped_lock lock(history_.mutex_);
  history_.recorders_.erase(&job_);
}

Run Recorder::so_far() const {
  const std::scoped_lock lock(mutex_);
  return run_;
}

void Recorder::begin(Summary summary, const SessionWork& session) {
  session_ = &session;
  const Listing::ByFolder own = session.uncommitted();
  const auto listing = own.empty() ? catalog_.listing() : catalog_.listing()->with(own);
  std::vector<Target> targets;
  for (const std::string& text : summary.databases) {
    targets.push_back(find_target(*listing, text, summary.via == "XMLA" || summary.via == "deploy"));
  }
  for (const auto& [folder, published] : own) {
    if (!summary.ends_transaction) break;
    const auto state = published.state ? published.state : catalog_.listing()->find(folder).state;
    if (state && !std::ranges::contains(targets, state->model().id, &Target::id)) targets.push_back(target_of(*state));
  }
  const bool is_run = !targets.empty();
  {
    const std::scoped_lock lock(mutex_);
    run_.via = std::move(summary.via);
    run_.command = short_text(summary.words);
    run_.processes = summary.processes;
    run_.targets = std::move(targets);
  }
  if (is_run) enlist();
}

void Recorder::enlist() {
  if (run_.id != 0) return;
  try {
    const std::uint64_t id = history_.next_id();
    const std::scoped_lock lock(mutex_);
    run_.id = id;
  } catch (const Error& error) {
    trouble_ = error.what();
  }
}

void Recorder::note(const DatabaseState& database, bool has_committed) {
  enlist();
  const Target known = target_of(database);
  const std::scoped_lock lock(mutex_);
  auto target = std::ranges::find_if(run_.targets, [&](const Target& other) {
    if (!other.id.empty()) return other.id == known.id;
    return other.name.empty() || equals_ignoring_case(other.name, known.id) || other.name == known.name;
  });
  if (target == run_.targets.end()) target = run_.targets.emplace(target);
  target->id = known.id;
  target->name = known.name;
  if (!has_committed) return;
  has_worked_ = true;
  target->version = database.snapshot().version()->number;
  target->committed_at = database.snapshot().version()->committed_at;
}

Step* Recorder::step_for(const std::string& object, bool begins) {
  const auto [open, is_new] = open_steps_.try_emplace(object, run_.step_count);
  if (is_new || (begins && open->second < kMaxSteps && run_.steps[open->second].started_at)) {
    open->second = run_.step_count++;
    if (open->second < kMaxSteps) run_.steps.push_back({short_text(object)});
  }
  return open->second < kMaxSteps ? &run_.steps[open->second] : nullptr;
}

void Recorder::hear(const Event& event) {
  using enum Event::Kind;
  const bool is_step = event.kind == StepBegin || event.kind == StepEnd || event.kind == Decision;
  if (!is_step && event.kind != Warning && event.kind != SourceQuery) return;
  std::unique_lock lock(mutex_);
  if (event.kind == Warning) {
    if (!warning_hashes_.insert(std::hash<std::string>()(event.text)).second) return;
    if (++run_.warning_count <= kMaxWarnings) run_.warnings.push_back(long_text(event.text));
    return;
  }
  if (Step* step = is_step ? step_for(event.object, event.kind != StepEnd) : nullptr) {
    if (event.kind == Decision) step->reason = short_text(event.text);
    if (event.kind == StepBegin) step->started_at = catalog_.options().clock();
    if (event.kind == StepEnd) step->ended_at = catalog_.options().clock();
    step->rows = event.rows;
  }
  if (run_.id == 0 || std::exchange(has_worked_, true)) return;
  // From here on it may take long, and it must leave a trace even if the process is killed.
  const Run started = run_;
  lock.unlock();
  save(started, false);
}

void Recorder::save(const Run& run, bool is_rejected) {
  try {
    history_.save(run, is_rejected);
  } catch (const std::exception&) {
    const std::scoped_lock lock(mutex_);
    trouble_ = current_error().what();
  }
}

void Recorder::finish(Response& response) {
  if (run_.id != 0) {
    const Error* error = response.error();
    const bool is_open = session_ != nullptr && !session_->uncommitted().empty();
    {
      const std::scoped_lock lock(mutex_);
      run_.ended_at = catalog_.options().clock();
      run_.outcome = error != nullptr ? outcome_of(error->kind()) : is_open ? Outcome::Uncommitted : Outcome::Succeeded;
      if (error != nullptr) run_.error = long_text(error->what());
    }
    save(run_, error != nullptr && !has_worked_ && is_rejection(error->kind()));
    history_.announce(run_, caller_, error);
  }
  if (trouble_.empty() || response.results.empty()) return;
  response.results.front().warnings.push_back({format("{} The history may lack this run.", trouble_)});
}

}  // namespace ck::engine::history
