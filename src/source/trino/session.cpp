#include "source/database/session.h"

#include <mutex>
#include <optional>

#include "source/trino/row_decoder.h"
#include "source/trino/statement.h"

namespace ck::source {
namespace {

class TrinoSession final : public Session {
 public:
  explicit TrinoSession(std::shared_ptr<const trino::Endpoint> endpoint) : endpoint_(std::move(endpoint)) {
    // This tries the login. A statement whose pages nobody asks for is never run.
    trino::Statement(*endpoint_, client_).submit("SELECT 1");
  }

  Server server() override { return {Target::Kind::Trino, '"', product(), endpoint_->schema}; }

  std::vector<sql::Field> describe(const std::string& select) override {
    trino::Statement& statement = begin(ck::format("SELECT * FROM ({}\n) LIMIT 0", select));
    // Trino would log a statement that is left unread as a failure.
    while (!statement.next_data().empty()) {
    }
    return statement.columns();
  }

  TextRows rows(const std::string& select) override {
    decoder_.emplace(std::vector(begin(select).columns().size(), sql::Field{"", sql::kText}));
    TextRows rows;
    for (Batch batch; fetch(batch);) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        rows.emplace_back();
        for (const Column& column : batch.columns) rows.back().emplace_back(column.view().text(row));
      }
    }
    return rows;
  }

  void change(const std::string& /*statement*/) override {
    fail(ErrorKind::Unsupported, "Nothing is written to Trino.");
  }

  void start(const std::string& select, const std::vector<std::string>& names) override {
    std::vector<sql::Field> fields = begin(select).columns();
    if (fields.size() < names.size()) trino::fail_malformed();
    fields.resize(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) fields[i].name = names[i];
    decoder_.emplace(std::move(fields));
  }

  bool fetch(Batch& batch) override {
    if (!decoder_) return false;
    while (!decoder_->has_rows()) {
      const std::string_view data = statement_->next_data();
      if (data.empty()) break;
      decoder_->open(data);
    }
    decoder_->decode(batch);
    return batch.rows > 0;
  }

  void interrupt() override {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<trino::Statement> statement = statement_;
    lock.unlock();
    if (statement) statement->cancel();
  }

 private:
  trino::Statement& begin(const std::string& sql) {
    decoder_.reset();
    auto statement = std::make_shared<trino::Statement>(*endpoint_, client_);
    {
      const std::scoped_lock lock(mutex_);
      statement_.swap(statement);
    }
    statement_->submit(sql);
    return *statement_;
  }

  /// A gateway may keep the version to itself.
  std::string product() {
    const web::Answer answer =
        client_.send(web::Url(endpoint_->origin + "/v1/info"), endpoint_->request, Cancellation());
    std::string product = "Trino";
    if (answer.status != 200 || !answer.failure.empty() || !answer.body.starts_with('{')) return product;
    trino::JsonCursor json(answer.body);
    json.members([&](std::string_view member) {
      if (member == "nodeVersion") {
        json.members([&](std::string_view /*version*/) { product = ck::format("Trino {:.40}", json.text()); });
      } else {
        json.skip();
      }
    });
    return product;
  }

  std::shared_ptr<const trino::Endpoint> endpoint_;
  web::Client client_;
  std::mutex mutex_;  ///< For `interrupt` to read `statement_`.
  std::shared_ptr<trino::Statement> statement_;
  std::optional<trino::RowDecoder> decoder_;
};

}  // namespace

std::unique_ptr<Session> open_trino(const Address& address, bool snapshot) {
  if (snapshot) {
    fail(ErrorKind::Unsupported, "Trino has no snapshot isolation. Set the data source's Isolation to ReadCommitted.");
  }
  return std::make_unique<TrinoSession>(address.endpoint);
}

}  // namespace ck::source
