// Random histories of source changes and incremental commands, by three writers at once, with queries throughout.
// The order of commits is seen where the store swaps its pointer. An answer must equal DuckDB's on one version, no
// older than the last that was acknowledged when the query began, and no newer than the last swap when it ended. A seed
// fixes each writer's choices but not their timing. CUBEKILN_SEED picks the first seed, and CUBEKILN_SEEDS how many are
// played.

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "engine/engine.h"
#include "random/history_subject.h"
#include "support/answer.h"
#include "support/assl.h"
#include "support/fixtures.h"
#include "support/seeds.h"
#include "support/unsynced_files.h"

namespace ck::history {
namespace {

constexpr int kRounds = 3, kTransactionsPerRound = 12, kQuestionsPerRound = 8;

/// The versions, in the order in which they were committed.
class Journal final : public test::UnsyncedFiles {
 public:
  /// What a writer's thread is about to commit.
  struct Intent {
    int writer = 0;
    std::shared_ptr<const Holdings> holdings;  ///< Null if the command must not commit.
    std::string command;
    std::optional<std::size_t> version;
  };
  static inline thread_local Intent* intent = nullptr;

  /// Lazy aggregations commit from another thread, and change no answer.
  void rename(const std::string& from, const std::string& to) override {
    if (intent != nullptr) {
      EXPECT_TRUE(intent->holdings && !intent->version) << "A commit that nobody asked for: " << intent->command;
      if (intent->holdings) record(*intent);
    }
    UnsyncedFiles::rename(from, to);
    // As long as a disk takes to sync, so that queries and other commits meet one that is half done.
    ::usleep(2000);
  }

  /// A command that changes nothing need not have made a version, and then proves nothing of the swaps before it.
  void acknowledge(Intent& done) {
    if (!done.version) return record(done);
    const std::scoped_lock lock(mutex_);
    acknowledged_ = std::max(acknowledged_, *done.version);
  }
  void acknowledge_all() { acknowledged_ = newest_possible(); }
  std::size_t oldest_possible() {
    const std::scoped_lock lock(mutex_);
    return acknowledged_;
  }
  std::size_t newest_possible() {
    const std::scoped_lock lock(mutex_);
    return versions.size() - 1;
  }

  // For when no writer runs.
  std::vector<Version> versions{1};
  std::vector<std::string> commands{"the first load"};

 private:
  void record(Intent& commit) {
    const std::scoped_lock lock(mutex_);
    commit.version = versions.size();
    versions.push_back(versions.back());
    versions.back()[commit.writer] = commit.holdings;
    commands.push_back(commit.command);
  }

  std::mutex mutex_;
  std::size_t acknowledged_ = 0;
};

struct Answer {
  std::size_t question, oldest, newest;
  tools::Rows rows;
};

/// What the histories went through.
struct Tally {
  std::atomic<int> commits, overtaken, refusals, rollbacks, deadlocks, answers, during_commits, from_aggregations,
      from_facts;
  std::atomic<int> rows_spared;  ///< By bitmap indexes, in the questions that end each round.
};

decltype(engine::Request::body) body_of(const std::string& command) {
  if (command.starts_with('{')) return engine::Statement{command};
  return engine::Command{tools::assl::parse(command)};
}

class History {
 public:
  History(const Subject& subject, unsigned seed, Tally& tally) : subject_(subject), dice_(seed), tally_(tally) {
    settings_ = {.segment_rows = std::size_t{4} << dice_.below(6), .index_threshold = dice_.one_in(3) ? 60U : 0U};
    // Only large partitions have bitmap indexes that can rule rows out.
    const bool large = seed % 2 == 0;
    if (large) settings_.segment_rows = 4096;
    if (dice_.one_in(2)) settings_.cache_bytes = 0;
    std::filesystem::create_directory(folder_.path("source"));
    std::string partitions;
    for (int i = 0; i < kWriters; ++i) {
      Writer& writer = *writers_.emplace_back(
          subject.make_writer(i, folder_.path("source"), folder_.path("drafts"), seed * 100 + i * 10));
      journal_.versions[0][i] = holdings_[i] = std::make_shared<Holdings>(writer.first_holdings(large));
      partitions += writer.sketch(*holdings_[i]);
    }
    restart();
    engine::Deploy deployment = subject.define(partitions);
    deployment.sources[""] = folder_.path("source");
    execute({std::move(deployment)}).checked();
    execute({body_of(subject.load)}).checked();
  }

  void play_round() {
    questions_.clear();
    for (int i = 0; i < kQuestionsPerRound; ++i) questions_.push_back(subject_.ask(dice_));
    const std::size_t first_version = journal_.oldest_possible();
    std::vector<Answer> answers[kWriters + 1];
    std::atomic<int> writing = kWriters;
    {
      std::vector<std::jthread> threads;
      for (int i = 0; i < kWriters; ++i) {
        threads.emplace_back([&, i, dice = Dice(dice_.below(1'000'000))] mutable {
          for (int count = 0; count < kTransactionsPerRound && !testing::Test::HasFailure(); ++count) {
            EXPECT_NO_THROW(transact(i, dice));
            ask(dice.below(kQuestionsPerRound), answers[i]);
          }
          --writing;
        });
      }
      for (std::size_t i = 0; writing > 0; ++i) {
        ask(i % kQuestionsPerRound, answers[kWriters]);
        ::usleep(1000);
      }
    }
    journal_.acknowledge_all();
    for (const bool use_indexes : {false, true}) {
      settings_.use_indexes = use_indexes;
      restart();
      for (std::size_t i = 0; i < kQuestionsPerRound; ++i)
        tally_.rows_spared += (use_indexes ? -1 : 1) * ask(i, answers[kWriters]);
    }

    Judge judge(std::span(journal_.versions).subspan(first_version), folder_.path("judge"));
    for (const std::vector<Answer>& of_one_reader : answers) verify(of_one_reader, judge);
  }

 private:
  void restart() {
    engine_.reset();
    engine_ = std::make_unique<engine::Engine>(
        engine::Options{.folder = folder_.path("data"), .settings = settings_, .file_system = &journal_});
  }

  engine::Response execute(const engine::Request& request, const Job& job = {}) {
    return engine_->execute(request, {"admin", true}, job);
  }

  /// Returns how many fact rows were read.
  int ask(std::size_t question, std::vector<Answer>& answers) {
    std::atomic<int> rows = 0;
    Job job;
    job.listener = [&](const Event& event) {
      tally_.from_aggregations += event.kind == Event::Kind::ScanAggregation;
      if (event.kind != Event::Kind::ScanFacts) return;
      ++tally_.from_facts;
      rows += static_cast<int>(event.rows);
    };
    const std::size_t oldest = journal_.oldest_possible();
    const engine::Response response = execute({engine::Statement{questions_[question].text}}, job);
    const std::size_t newest = journal_.newest_possible();
    if (response.error() != nullptr) {
      if (!testing::Test::HasFailure()) ADD_FAILURE() << questions_[question].text << "\n" << response.error()->what();
      return 0;
    }
    const std::optional<engine::Rowset>& rowset = response.results.at(0).rowset;
    answers.push_back({question, oldest, newest, rowset ? rowset->rows : tools::unpivot(response.cellset())});
    ++tally_.answers;
    tally_.during_commits += newest > oldest;
    return rows;
  }

  /// One reader's answers never go back to an earlier version.
  void verify(const std::vector<Answer>& answers, Judge& judge) {
    std::size_t version = 0;
    std::map<std::size_t, std::pair<std::size_t, const tools::Rows*>> judged;
    for (const auto& [question, oldest, newest, rows] : answers) {
      if (testing::Test::HasFailure()) return;
      version = std::max(version, oldest);
      // Most answers only repeat the last one to their question.
      if (auto [at, last] = judged[question]; last != nullptr && at == version && *last == rows) continue;
      std::string faults;
      for (; version <= newest; ++version) {
        const std::string fault =
            tools::difference(judge.answer(questions_[question], journal_.versions[version]), rows, {.ordered = false});
        if (fault.empty()) break;
        faults += ck::format("\nVersion {}, made by {}\n{}", version, journal_.commands[version], fault);
      }
      ASSERT_LE(version, newest) << "No version gives this answer to " << questions_[question].text << faults;
      judged[question] = {version, &rows};
    }
  }

  /// False if the command did not take effect. One that must commit `holdings` has no refusal.
  bool send(int writer, const Command& command, std::shared_ptr<const Holdings> holdings, engine::Request& request) {
    Journal::Intent intent{writer, command.refusal.empty() ? std::move(holdings) : nullptr, command.text};
    request.body = body_of(command.text);
    const std::size_t began_at = journal_.newest_possible();
    Journal::intent = &intent;
    const engine::Response response = execute(request);
    Journal::intent = nullptr;
    if (request.session == engine::Request::Session::Begin) {
      request.session = engine::Request::Session::Use;
      request.session_id = response.session_id;
    }
    const std::string error = response.error() != nullptr ? response.error()->what() : "";
    // Writers that take locks in several steps may deadlock, and then one of them loses its transaction.
    if (ascii_lower(error).contains("deadlock")) {
      ++tally_.deadlocks;
    } else if (!command.refusal.empty()) {
      EXPECT_THAT(error, testing::HasSubstr(command.refusal)) << command.text;
      ++tally_.refusals;
    } else {
      EXPECT_EQ(error, "") << command.text;
    }
    if (!error.empty()) {
      EXPECT_FALSE(intent.version) << "A command that failed has committed: " << command.text;
    } else if (intent.holdings) {
      journal_.acknowledge(intent);
      holdings_[writer] = intent.holdings;
      ++tally_.commits;
      tally_.overtaken += *intent.version > began_at + 1;
    }
    return error.empty();
  }

  /// One command, a batch, or an explicit transaction.
  void transact(int number, Dice& dice) {
    Writer& writer = *writers_[number];
    writer.stir();
    const auto draft = std::make_shared<Holdings>(*holdings_[number]);
    const int form = dice.below(4);
    const bool trickles = form % 2 == 1 && dice.one_in(6);
    const int size = form == 0 ? 1 : trickles ? 6 : 1 + dice.below(3);
    const auto next = [&](int position, std::set<std::string>& busy) {
      if (trickles) return writer.trickle(*draft);
      return position == size - 1 && dice.one_in(8) ? writer.doomed(*draft) : writer.next(*draft, busy);
    };
    engine::Request request;
    if (form < 3) {
      std::vector<Command> commands;
      std::set<std::string> busy;
      for (int i = 0; i < size && (i == 0 || commands.back().refusal.empty()); ++i) commands.push_back(next(i, busy));
      const std::string refusal = commands.back().refusal;
      if (std::ranges::any_of(commands, &Command::outdates)) commands.push_back({subject_.calculate});
      send(number, {subject_.combine(commands, form, dice), refusal}, draft, request);
      return;
    }
    request.session = engine::Request::Session::Begin;
    bool alive = send(number, {"<BeginTransaction/>"}, nullptr, request);
    std::string commands;
    bool outdated = false;
    for (int i = 0; i < size && alive; ++i) {
      std::set<std::string> busy;
      const Command command = next(i, busy);
      commands += command.text;
      outdated = outdated || command.outdates;
      alive = send(number, command, nullptr, request);
    }
    if (alive && outdated) alive = send(number, {subject_.calculate}, nullptr, request);
    if (alive && !dice.one_in(3)) {
      // Others are given time to commit first, unless they are waiting for this writer.
      const std::size_t loaded_at = journal_.newest_possible();
      for (int wait = 0; wait < 30 && journal_.newest_possible() < loaded_at + 2; ++wait) ::usleep(2000);
      send(number, {ck::format("<CommitTransaction><!-- {} --></CommitTransaction>", commands)}, draft, request);
    } else if (alive) {
      ++tally_.rollbacks;
      if (dice.one_in(2)) send(number, {"<RollbackTransaction/>"}, nullptr, request);
    }
    // Ending the session rolls back what is left.
    execute({.session = engine::Request::Session::End, .session_id = request.session_id}).checked();
  }

  const Subject& subject_;
  Dice dice_;
  Tally& tally_;
  Settings settings_;
  test::Scratch folder_;
  Journal journal_;
  std::vector<std::unique_ptr<Writer>> writers_;
  Version holdings_;  ///< Each writer's thread uses only its own.
  std::vector<Question> questions_;
  std::unique_ptr<engine::Engine> engine_;
};

void play(const Subject& subject) {
  const unsigned first = test::from_environment("CUBEKILN_SEED", 1),
                 count = test::from_environment("CUBEKILN_SEEDS", 2);
  Tally tally;
  for (unsigned seed = first; seed < first + count; ++seed) {
    History history(subject, seed, tally);
    for (int round = 0; round < kRounds; ++round) {
      history.play_round();
      ASSERT_FALSE(testing::Test::HasFailure()) << "Seed " << seed << ", round " << round;
    }
  }
  EXPECT_GT(tally.from_aggregations, 0);
  EXPECT_GT(tally.from_facts, 0);
  EXPECT_GE(tally.rows_spared, count > 1 && subject.has_indexes ? 1 : 0);
  EXPECT_GT(tally.commits, 2 * tally.deadlocks);
  std::puts(
      ck::format("{} commits, {} of them overtaken by another; {} refusals, {} rollbacks, {} deadlocks; {} answers, "
                 "{} of them during a commit; {} scans of aggregations and {} of facts; indexes spared {} rows",
                 tally.commits.load(), tally.overtaken.load(), tally.refusals.load(), tally.rollbacks.load(),
                 tally.deadlocks.load(), tally.answers.load(), tally.during_commits.load(),
                 tally.from_aggregations.load(), tally.from_facts.load(), tally.rows_spared.load())
          .c_str());
}

TEST(RandomHistories, EachAnswerOfACubeBelongsToOneCommittedVersion) { play(cube_subject()); }

TEST(RandomHistories, EachAnswerOfATabularModelBelongsToOneCommittedVersion) { play(tabular_subject()); }

}  // namespace
}  // namespace ck::history
