#include <set>

#include "base/files.h"
#include "base/text.h"
#include "http/recorder.h"
#include "http/served.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;
using testing::Not;

class Recording : public Served {
 protected:
  Recording() {
    serving.record_folder = shop.path("records");
    serving.on_record_failure = [this](std::string_view text) { failure = text; };
  }

  /// The contents of the files with this ending, from the oldest.
  std::vector<std::string> recorded(std::string_view ending) const {
    std::vector<std::string> contents;
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(serving.record_folder), {})) {
      if (path.string().ends_with(ending)) contents.push_back(read_file(path));
    }
    return contents;
  }

  std::string failure;
};

TEST_F(Recording, KeepsEachResponseAsItWasSent) {
  start();
  RawClient client(url);
  const std::string answer = client.post(xmla::write_request(total_query())).body;
  const std::string fault = client.post("<Envelope>").body;
  EXPECT_THAT(strict_faults(total_query(), answer), IsEmpty());
  EXPECT_THAT(strict_faults({}, fault), IsEmpty());
  // The deployment and the load came first. What cannot be read as a request is not kept.
  EXPECT_THAT(recorded(http::kResponseEnding), testing::ElementsAre(testing::_, testing::_, answer, fault));
  EXPECT_THAT(recorded(http::kRequestEnding), testing::ElementsAre(HasSubstr("<Deploy"), HasSubstr(">ProcessFull<"),
                                                                   xmla::write_request(total_query())));
  for (const fs::directory_entry& file : fs::directory_iterator(serving.record_folder))
    EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Recording, KeepsNoSecret) {
  start();
  add_guest();
  const engine::Rowset token = send(*remote, statement(R"({"addToken": {"user": "guest", "name": "job"}})")).rowset();
  engine::Request query = total_query();
  query.properties.set("Password", kPassword);
  send(*remote, query);
  send(*remote, xmla::request_from_text(
                    ck::format("<Backup xmlns='{}'><Object><DatabaseID>Shop</DatabaseID></Object><File>shop.abf</File>"
                               "<Password>{}</Password></Backup>",
                               engine::kCommandSpace, kPassword)));
  const std::string all = join(recorded(""), "\n");
  EXPECT_THAT(all, Not(HasSubstr(kPassword)));
  EXPECT_THAT(all, Not(HasSubstr(token.at(0, "TOKEN").text())));
  EXPECT_THAT(all, HasSubstr("<TOKEN>********</TOKEN>"));
  EXPECT_THAT(all, HasSubstr("<DatabaseID>Shop</DatabaseID></Object><File/><Password/>"));
}

TEST_F(Recording, AFolderThatCannotBeWrittenFailsTheStartButNoRequest) {
  start();
  fs::remove_all(serving.record_folder);
  EXPECT_EQ(error_text(send(*remote, total_query())), "");
  server.reset();
  EXPECT_THAT(failure, HasSubstr(serving.record_folder));

  shop.write("records", "");
  EXPECT_THAT(error_of([&] { http::Server(*engine, serving); }), HasSubstr("Cannot record in"));
}

}  // namespace
}  // namespace ck::test
