// Source files, and the binary records of backups, jobs and PostgreSQL.

#include <fcntl.h>

#include <filesystem>

#include "base/files.h"
#include "engine/backup/archive.h"
#include "engine/backup/image.h"
#include "engine/history/run.h"
#include "engine/jobs/record.h"
#include "fuzz/targets/seeds.h"
#include "fuzz/targets/target.h"
#include "source/csv/file.h"
#include "source/folder.h"
#include "source/parquet/thrift.h"
#include "source/parquet/values.h"
#include "source/postgres/copy_decoder.h"
#include "store/record.h"

namespace ck::fuzz {
namespace {

using namespace std::string_literals;

/// Runs the action on a file that holds the input.
auto on_file(std::function<void(const std::string& path, const Job&)> action) {
  return [action = std::move(action), folder = std::make_shared<tools::TemporaryFolder>()](std::string_view input,
                                                                                           const Job& job) {
    const std::string path = folder->path() + "/input";
    std::filesystem::remove(path);  // Overwriting makes some file systems wait for the disk.
    tools::write_file(path, input);
    action(path, job);
  };
}

/// Each column gets a type by the first letter of its name.
void read_csv(const std::string& path, const Job& job) {
  constexpr DataType kTypes[] = {DataType::Text,    DataType::Integer, DataType::Double,
                                 DataType::Decimal, DataType::Boolean, DataType::DateTime};
  const std::vector<std::string> names = source::csv::find_header(path);
  const auto declaration = std::make_shared<source::csv::Declaration>();
  for (const std::string& name : names)
    declaration->types[source::name_key(name)] = kTypes[static_cast<unsigned char>(name[0] - 'a') % std::size(kTypes)];
  const auto stream = source::csv::read(path, declaration, names, job);
  for (source::Batch batch; stream->next(batch);) {
    for (const Column& column : batch.columns) check(column.size() == batch.rows, "a batch's columns are equally long");
  }
}

/// The first rows of each chunk, as each type that it might have.
void read_pages(const std::string& path) {
  namespace parquet = source::parquet;
  const Descriptor file(path, O_RDONLY);
  parquet::Contents contents;
  const parquet::Footer footer = parquet::read_footer(file, path, contents);
  const std::vector<std::uint32_t> some{0, 2};
  parquet::Buffer scratch;
  for (std::size_t c = 0; c < std::min<std::size_t>(contents.chunks.size(), 8); ++c) {
    for (const sql::Type& type : {sql::kBit, sql::kInt, sql::kMoney, sql::kFloat, sql::kDateTime, sql::kText}) {
      try {
        parquet::Values values(contents.leaves[c % footer.columns], type, scratch);
        values.begin(file, contents.chunks[c]);
        Column column;
        values.read(3, &some, column);
        values.read(20, nullptr, column);
        check(column.size() == 20, "a column has the rows that were asked for");
      } catch (const parquet::Declined&) {         // NOLINT(bugprone-empty-catch): DuckDB would take over.
      } catch (const parquet::Thrift::Damaged&) {  // NOLINT(bugprone-empty-catch)
      }
    }
  }
}

void read_archive(const std::string& path) {
  engine::backup::ArchiveReader reader(store::local_file_system().read(path), "input");
  reader.unlock("");
  while (!reader.next().empty()) {
  }
}

void read_run(std::string_view bytes) {
  store::RecordReader record(bytes);
  engine::history::Run run;
  run.read_head(record);
  run.read_details(record);
}

/// A numeric, a text, a boolean, three integers, two floats, a date and a timestamp.
void read_copy(std::string_view message) {
  std::vector<source::CopyDecoder::Field> fields;
  for (const std::uint32_t oid : {1700, 25, 16, 21, 23, 20, 700, 701, 1082, 1114}) fields.push_back({"f", oid});
  source::CopyDecoder decoder(fields);
  source::Batch batch;
  decoder.reset(batch);
  decoder.decode(message, batch);
}

std::string copy_message() {
  std::string message = "PGCOPY\n\377\r\n\0"s + std::string(8, '\0') + "\0\12"s;
  for (const std::string& value : {"\0\2\0\0\0\0\0\2\0\7\23\210"s, "text"s}) {
    message += "\0\0\0"s + static_cast<char>(value.size()) + value;
  }
  for (const char size : {1, 2, 4, 8, 4, 8, 4, 8}) message += "\0\0\0"s + size + std::string(size - 1, '\0') + '\1';
  return message;
}

}  // namespace

Target csv_target() {
  Target target{.syntax = Target::Syntax::Lines, .seeds = literals_in({"tests/source/csv_test.cpp"})};
  target.seeds.emplace_back(
      "a,b,c,d,e,f\n\"x,\"\"y\",1,2.5,\"1,234.50\",true,2024-01-31\n,-2,1e3,$5,no,1/31/2024 5:05 PM\n");
  target.seeds.emplace_back("Title\r\n\r\nb;d;f\r\n1.000;2,5;31.01.2024\r\n(5);5-;31 Jan 2024\r\n");
  target.run = on_file(read_csv);
  return target;
}

Target parquet_target() {
  Target target{.syntax = Target::Syntax::Binary};
  const tools::TemporaryFolder folder;
  const std::string path = folder.path() + "/seed.parquet";
  tools::Duck duck;
  for (const char* columns : {"i", "i::UTINYINT a, (i * 1.5)::DECIMAL(9,2) b, NULL::INT c, 'x' d",
                              "DATE '2024-01-31' i, TIMESTAMP_NS '2024-01-31 10:00' b, TIMESTAMP_MS '2024-01-31' c",
                              "i::UBIGINT i, [i] b, {'c': i} c",
                              "nullif(i % 3, 0) i, i % 2 = 0 b, repeat('ab', i) c, i::DECIMAL(30,2) d, i / 3 e"}) {
    duck.run(ck::format("COPY (SELECT {} FROM range(24) t(i)) TO {}", columns, tools::sql_text(path)));
    target.seeds.push_back(read_file(path));
  }
  target.run = on_file([](const std::string& file, const Job&) {
    const auto footer = source::parquet::read_footer(file);
    for (std::size_t group = 0; group < footer->group_rows.size(); ++group) {
      for (const std::string& column : footer->ordered) footer->allows(group, column, {.low = 1, .high = 2});
    }
    read_pages(file);
  });
  return target;
}

Target records_target() {
  Target target{.syntax = Target::Syntax::Binary};
  target.seeds = {
      copy_message(), engine::backup::pack(std::string(100, 'a'), true),
      engine::jobs::encode(engine::jobs::Record{
          .id = "1", .error = {{"Key", "x"}}, .warnings = {"w"}, .attempts = {{}}, .objects = {{}}, .steps = {{}}}),
      engine::jobs::encode(engine::jobs::Notes{.marks = {{"a", {}}}, .delivery = engine::jobs::Delivery()})};
  store::RecordWriter run;
  engine::history::Run{.targets = {{}}, .steps = {{}}, .warnings = {"w"}}.write(run);
  target.seeds.push_back(run.bytes);
  for (const char* fixture : {"two-partitions", "two-tables"}) {
    const auto player = played(fixture);
    player->play(ck::format(R"(tmsl {{"backup": {{"database": "{}", "file": "seed.abf"}}}})", player->tmsl().database),
                 "seeds");
    player->outcome().response.checked();
    for (const std::string& path : files_in(player->world().data_folder())) {
      if (!path.ends_with("/seed.abf")) continue;
      target.seeds.push_back(read_file(path));
      engine::backup::ArchiveReader reader(store::local_file_system().read(path), path);
      target.seeds.push_back(engine::backup::Inflow([&] { return reader.next(); }, {}).part());
    }
  }
  // The checksums of an archive stop nearly every change, so its parts are also read without one.
  target.run = [archive = on_file([](const std::string& path, const Job&) { read_archive(path); })](
                   std::string_view input, const Job& job) {
    if (input.starts_with("CUBEKILN")) return archive(input, job);
    engine::backup::unpack(input);
    engine::jobs::Record record;
    engine::jobs::Notes notes;
    try_each({[&] { engine::backup::Manifest::read(input); }, [&] { engine::jobs::decode(input, record); },
              [&] { engine::jobs::decode(input, notes); }, [&] { read_run(input); }, [&] { read_copy(input); }});
  };
  return target;
}

}  // namespace ck::fuzz
