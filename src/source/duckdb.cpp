#include "source/duckdb.h"

#include <arrow-adbc/adbc.h>
#include <arrow-adbc/adbc_driver_manager.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "source/arrow.h"
#include "sql/print/printer.h"

// The package has no header.
extern "C" AdbcStatusCode duckdb_adbc_init(int version, void* driver, AdbcError* error);

#ifdef __SANITIZE_ADDRESS__
// When a statement fails, DuckDB 1.5.1's driver compares the error's text after freeing it.
extern "C" const char* __asan_default_suppressions() { return "interceptor_via_lib:libduckdb.so"; }
#elifdef __SANITIZE_THREAD__
// It sees the allocations of DuckDB's threads, but not the atomics that order them, nor the locks taken before a fork.
extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libduckdb.so\nrace:libduckdb.so\nmutex:__run_postfork_handlers";
}
extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
#endif

namespace ck::source {
namespace {

using sql::identifier;
using sql::text_literal;

using Clock = std::chrono::steady_clock;

/// The thread sanitizer would see the strings that DuckDB copies through the standard library, but not its locks.
struct Unwatched {
#ifdef __SANITIZE_THREAD__
  Unwatched() { AnnotateIgnoreWritesBegin(__FILE__, __LINE__); }
  ~Unwatched() { AnnotateIgnoreWritesEnd(__FILE__, __LINE__); }
#endif
};

constexpr std::size_t kMaxSpares = 4;

/// The type that T-SQL sees in a column that `DESCRIBE` gives this type name.
sql::Type type_of(std::string_view name) {
  static constexpr auto kTypes = std::to_array<std::pair<std::string_view, sql::Type>>({
      {"VARCHAR", sql::kText},
      {"UUID", sql::kText},
      {"BOOLEAN", sql::kBit},
      {"UTINYINT", sql::kTinyInt},
      {"SMALLINT", sql::kSmallInt},
      {"TINYINT", sql::kSmallInt},
      {"INTEGER", sql::kInt},
      {"USMALLINT", sql::kInt},
      {"BIGINT", sql::kBigInt},
      {"UINTEGER", sql::kBigInt},
      {"UBIGINT", sql::decimal(20, 0)},
      {"HUGEINT", sql::decimal(38, 0)},
      {"UHUGEINT", sql::decimal(38, 0)},
      {"DECIMAL(19,4)", sql::kMoney},  // What every export makes of `money`.
      {"FLOAT", sql::kReal},
      {"DOUBLE", sql::kFloat},
      {"TIME", sql::kTime},
      {"DATE", sql::kDate},
      {"BLOB", sql::kBinary},
  });
  const auto* found = std::ranges::find(kTypes, name, &decltype(kTypes)::value_type::first);
  if (found != kTypes.end()) return found->second;
  if (name.ends_with(']')) return {sql::Type::Kind::Other};
  if (name.starts_with("ENUM(")) return sql::kText;
  if (name.starts_with("TIMESTAMP")) return sql::kDateTime;
  constexpr std::string_view kDecimal = "DECIMAL(";
  if (!name.starts_with(kDecimal)) return {sql::Type::Kind::Other};
  sql::Type type{sql::Type::Kind::Decimal};
  const char* end = name.data() + name.size();
  const char* comma = std::from_chars(name.data() + kDecimal.size(), end, type.size).ptr;
  std::from_chars(comma + 1, end, type.scale);
  return type;
}

/// DuckDB's message without its excerpt of our SQL, which the user never wrote.
[[noreturn]] void fail_with(const char* text) {
  std::string_view message = text != nullptr ? text : "DuckDB failed and gave no reason.";
  message = message.substr(0, message.find("\nLINE "));
  if (message.starts_with("Out of Memory Error")) {
    fail(ErrorKind::Limit, "{} The source query may hold {} MB of it.", memory::shortage_message(),
         memory::duckdb_share() / 1'000'000);
  }
  constexpr std::string_view kRaised = "Invalid Input Error: ";
  if (message.starts_with(kRaised)) message.remove_prefix(kRaised.size());
  fail(ErrorKind::Source, "{:.2000}", trim(message));
}

/// Owns a struct of the Arrow C interface, or an ADBC error.
template <typename T>
struct Owned : T {
  Owned() : T{} {}
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
};

template <typename Function, typename... Arguments>
void adbc(Function function, Arguments... arguments) {
  [[maybe_unused]] const Unwatched inside_duckdb;
  Owned<AdbcError> error;
  if (function(arguments..., &error) != ADBC_STATUS_OK) fail_with(error.message);
}

template <typename T, AdbcStatusCode (*kRelease)(T*, AdbcError*)>
struct Handle : T {
  Handle() : T{} {}
  ~Handle() {
    Owned<AdbcError> ignored;
    if (this->private_data != nullptr) kRelease(this, &ignored);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
};

using Connection = Handle<AdbcConnection, AdbcConnectionRelease>;
using Statement = Handle<AdbcStatement, AdbcStatementRelease>;

void execute(Connection& connection, const std::string& sql) {
  Statement statement;
  adbc(AdbcStatementNew, &connection, &statement);
  adbc(AdbcStatementSetSqlQuery, &statement, sql.c_str());
  adbc(AdbcStatementExecuteQuery, &statement, nullptr, nullptr);
}

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent) {
    std::error_code ignored;
    const auto root =
        parent.empty() ? std::filesystem::temp_directory_path(ignored) : std::filesystem::absolute(parent, ignored);
    std::filesystem::create_directories(root, ignored);
    path_ = (root / "source-XXXXXX").string();
    if (::mkdtemp(path_.data()) == nullptr) fail_with_errno("create a folder in", root.string());
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    if (exists_) std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }

  /// Removes it for now. False if it is not empty.
  bool put_away() { return !(exists_ = ::rmdir(path_.c_str()) != 0); }
  bool restore() { return exists_ = ::mkdir(path_.c_str(), S_IRWXU) == 0; }

 private:
  std::string path_;
  bool exists_ = true;
};

}  // namespace

class DuckDb::Instance {
 public:
  Instance(const Access& access, const std::string& file) : access_(access), scratch_(access.scratch_folder) {
    adbc(AdbcDatabaseNew, &database_);
    adbc(AdbcDriverManagerDatabaseSetInitFunc, &database_, duckdb_adbc_init);
    const std::string memory_limit = format("{}B", memory::duckdb_share());
    const std::string threads = std::to_string(access.all_cores ? worker_count() : 1);
    for (const auto& [key, value] :
         {std::pair{"autoinstall_known_extensions", "false"},
          {"autoload_known_extensions", "false"},
          {"memory_limit", memory_limit.c_str()},
          // In a load, each query runs on the thread that reads it; parallel work comes as many streams.
          {"threads", threads.c_str()}}) {
      adbc(AdbcDatabaseSetOption, &database_, key, value);
    }
    adbc(AdbcDatabaseInit, &database_);
    std::vector<std::string> folders = {text_literal(scratch_.path())};
    for (const std::string& folder : access.allowed_folders) folders.push_back(text_literal(folder));
    auto connection = take();
    execute(*connection, format("SET temp_directory = {}; SET allowed_directories = [{}]; SET GLOBAL TimeZone = 'UTC';"
                                "SET enable_external_file_cache = false",
                                text_literal(scratch_.path() + "/spill"), join(folders, ", ")));
    // DuckDB 1.5 gives wrong rows with these: where arms of a union share a join, and on several threads where a
    // join's filter goes below a grouping. See its issues 25819 and 22075.
    execute(*connection,
            format("SET disabled_optimizers = 'common_subplan{}'", access.all_cores ? ",join_filter_pushdown" : ""));
    if (!file.empty()) execute(*connection, format("ATTACH {} (READ_ONLY, TYPE duckdb)", text_literal(file)));
    execute(*connection, "SET enable_external_access = false; SET lock_configuration = true");
    give_back(std::move(connection));
  }

  /// Makes every later connection use the database. Only before other threads have this object.
  void use(const std::string& database) {
    default_database_ = database;
    idle_.clear();
  }

  std::unique_ptr<Connection> take() {
    {
      const std::scoped_lock lock(mutex_);
      if (!idle_.empty()) {
        auto connection = std::move(idle_.back());
        idle_.pop_back();
        return connection;
      }
    }
    auto connection = std::make_unique<Connection>();
    adbc(AdbcConnectionNew, connection.get());
    adbc(AdbcConnectionInit, connection.get(), &database_);
    if (!default_database_.empty()) execute(*connection, "USE " + identifier(default_database_));
    return connection;
  }

  void give_back(std::unique_ptr<Connection> connection) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(connection));
  }

  bool has(const Access& access) const {
    return access.allowed_folders == access_.allowed_folders && access.scratch_folder == access_.scratch_folder &&
           access.all_cores == access_.all_cores;
  }

  TemporaryFolder& scratch() { return scratch_; }

  /// Some errors leave the database unfit for further work.
  std::atomic<bool> failed = false;

  std::string scratch_file(std::string_view extension) {
    return format("{}/{}.{}", scratch_.path(), files_++, extension);
  }

 private:
  Access access_;
  TemporaryFolder scratch_;
  std::atomic<std::size_t> files_ = 0;
  Handle<AdbcDatabase, AdbcDatabaseRelease> database_;
  std::string default_database_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

/// Databases between two uses, the latest last. They hold no file or folder, and cache nothing about any.
class DuckDb::Spares {
 public:
  /// Never destroyed, since DuckDB's own globals may be gone by then.
  static Spares& all() {
    static auto* const spares = new Spares;
    return *spares;
  }

  std::unique_ptr<Instance> take(const Access& access) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(instances_, [&](const auto& instance) { return instance->has(access); });
    if (found == instances_.end()) return nullptr;
    std::unique_ptr<Instance> instance = std::move(*found);
    instances_.erase(found);
    return instance->scratch().restore() ? std::move(instance) : nullptr;
  }

  /// Unless it has spilled or converted something.
  void keep(std::unique_ptr<Instance> instance) {
    if (instance->failed || !instance->scratch().put_away()) return;
    const std::scoped_lock lock(mutex_);
    if (instances_.size() == kMaxSpares) instances_.erase(instances_.begin());
    instances_.push_back(std::move(instance));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Instance>> instances_;
};

class DuckDb::Cursor final : public Stream {
 public:
  Cursor(DuckDb& database, std::string sql, Reading reading, const Job& job)
      : database_(database), sql_(std::move(sql)), reading_(std::move(reading)), job_(job) {}

  bool next(Batch& batch) override {
    batch.rows = 0;
    if (done_) return false;
    job_.cancellation.poll();
    // The time between batches is the reader's, not the query's.
    const Clock::time_point began = Clock::now();
    if (reading_.seconds > 0) deadline_ = began + std::chrono::seconds(reading_.seconds) - spent_;
    bool more = false;
    try {
      if (!running_) open();
      more = fetch(batch);
    } catch (const Error& error) {
      if (instance_ != nullptr) instance_->failed = true;
      close();
      require_no_interrupt();
      fail_reading(error, reading_.subject);
    }
    // An interrupted query can look finished.
    require_no_interrupt();
    deadline_ = Clock::time_point::max();
    spent_ += Clock::now() - began;
    if (more) return true;
    auto connection = std::move(connection_);
    close();
    instance_->give_back(std::move(connection));
    return false;
  }

 private:
  struct Running {
    Statement statement;
    Owned<ArrowArrayStream> stream;
    Owned<ArrowSchema> schema;
    std::optional<Watchdog::Watch> watch;
  };

  bool overdue() const { return Clock::now() > deadline_.load(); }

  void require_no_interrupt() const {
    job_.cancellation.poll();
    if (!overdue()) return;
    const std::string message =
        format("The query took longer than the data source's time-out of {} s.", reading_.seconds);
    fail_reading(Error(ErrorKind::Source, message), reading_.subject);
  }

  void open() {
    if (sql_.contains('\0')) fail(ErrorKind::Invalid, "The SQL holds a NUL character.");
    if (!reading_.subject.empty()) job_.emit({.kind = Event::Kind::SourceQuery, .text = sql_});
    instance_ = &database_.instance();
    connection_ = instance_->take();
    running_ = std::make_unique<Running>();
    adbc(AdbcStatementNew, connection_.get(), &running_->statement);
    // DuckDB forgets a cancel that comes between two calls, so it is repeated.
    running_->watch.emplace(database_.watchdog_, [this, statement = &running_->statement] {
      Owned<AdbcError> ignored;
      if (job_.cancellation.cancelled() || overdue()) AdbcStatementCancel(statement, &ignored);
    });
    adbc(AdbcStatementSetSqlQuery, &running_->statement, sql_.c_str());
    adbc(AdbcStatementExecuteQuery, &running_->statement, &running_->stream, nullptr);
    require(running_->stream.get_schema(&running_->stream, &running_->schema));
  }

  bool fetch(Batch& batch) {
    Owned<ArrowArray> array;
    {
      [[maybe_unused]] const Unwatched inside_duckdb;
      require(running_->stream.get_next(&running_->stream, &array));
    }
    if (array.release == nullptr) return false;
    batch.rows = array.length;
    batch.columns.resize(std::min<std::size_t>(reading_.columns, array.n_children));
    for (std::size_t i = 0; i < batch.columns.size(); ++i) {
      import_arrow(*running_->schema.children[i], *array.children[i], batch.columns[i]);
    }
    return true;
  }

  void require(int status) {
    if (status != 0) fail_with(running_->stream.get_last_error(&running_->stream));
  }

  void close() {
    done_ = true;
    running_.reset();
    connection_.reset();
  }

  DuckDb& database_;
  Instance* instance_ = nullptr;  ///< Once it is open.
  std::string sql_;
  Reading reading_;
  const Job& job_;
  Clock::duration spent_{};
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::unique_ptr<Connection> connection_;
  std::unique_ptr<Running> running_;
  bool done_ = false;
};

DuckDb::DuckDb(const Access& access, const std::string& file) : access_(access) {
  if (file.empty()) return;
  instance_ = std::make_unique<Instance>(access, file);
  instance_->use(run("SELECT database_name FROM duckdb_databases() WHERE path <> ''").at(0)[0].text());
}

DuckDb::~DuckDb() {
  if (reusable_ && instance_) Spares::all().keep(std::move(instance_));
}

DuckDb::Instance& DuckDb::instance() {
  const std::scoped_lock lock(starting_);
  if (!instance_) instance_ = Spares::all().take(access_);
  if (!instance_) instance_ = std::make_unique<Instance>(access_, "");
  return *instance_;
}

std::unique_ptr<Stream> DuckDb::stream(std::string sql, Reading reading, const Job& job) {
  return std::make_unique<Cursor>(*this, std::move(sql), std::move(reading), job);
}

std::vector<DuckDb::Row> DuckDb::run(std::string sql, const Job& job) {
  Cursor cursor(*this, std::move(sql), {}, job);
  std::vector<Row> rows;
  for (Batch batch; cursor.next(batch);) {
    for (std::size_t i = 0; i < batch.rows; ++i) {
      Row& row = rows.emplace_back();
      for (const Column& column : batch.columns) row.push_back(column.view().value(i));
    }
  }
  return rows;
}

std::vector<sql::Field> DuckDb::describe(const std::string& relation, const Job& job) {
  std::vector<sql::Field> fields;
  for (const Row& row : run("DESCRIBE FROM " + relation, job))
    fields.push_back({row[0].text(), type_of(row[1].text())});
  return fields;
}

std::string DuckDb::scratch_file(std::string_view extension) { return instance().scratch_file(extension); }

std::string single_select(std::string_view sql) { return format("query({})", text_literal(sql)); }

std::string file_list(std::span<const std::string> paths) {
  std::vector<std::string> literals;
  for (const std::string& path : paths) {
    std::string pattern;
    for (const char c : path) {
      if (c == '*' || c == '?' || c == '[') {
        pattern += {'[', c, ']'};
      } else {
        pattern += c;
      }
    }
    literals.push_back(text_literal(pattern));
  }
  return format("[{}]", join(literals, ", "));
}

}  // namespace ck::source
