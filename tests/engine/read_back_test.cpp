// Tools read a definition, change a little of it and send it all back.

#include "engine/engine.h"
#include "engine/shop.h"
#include "engine/stored_definition.h"
#include "model/cube/compare.h"
#include "store/store.h"

namespace ck::test {
namespace {

class ReadBack : public testing::Test {
 protected:
  ReadBack() {
    run(shop_.deployment(R"(
source ConnectionString="Provider=MSOLEDBSQL;Data Source=db.invalid;User ID=etl;Password=s3"
  xml as <ImpersonationInfo><ImpersonationMode>ImpersonateAccount</ImpersonationMode>
    <Account>etl</Account><Password>s4</Password></ImpersonationInfo>
)"));
    run(process());
  }

  engine::Response run(const engine::Request& request) const {
    return engine::connect(std::make_shared<engine::Engine>(engine::Options{.folder = shop_.path("data")}))
        ->execute(request)
        .checked();
  }

  std::string read(const std::string& expansion) const {
    engine::Discover discover{"DISCOVER_XML_METADATA", {{"DatabaseID", {"Shop"}}, {"ObjectExpansion", {expansion}}}};
    return run({std::move(discover)}).rowset().at(0, "METADATA").text();
  }

  engine::Response alter(const std::string& definition, const std::string& expansion) const {
    return run(xmla::request_from_text(
        ck::format("<Alter xmlns='{}' ObjectExpansion='{}'><Object><DatabaseID>Shop</DatabaseID></Object>"
                   "<ObjectDefinition>{}</ObjectDefinition></Alter>",
                   engine::kCommandSpace, expansion, definition)));
  }

  std::shared_ptr<const store::Version> stored() const {
    const std::string databases = shop_.path("data/databases");
    store::FileSystem& files = store::local_file_system();
    return store::Store(files, databases + "/" + files.list(databases).at(0)).current();
  }

  static std::map<std::string, std::string> data_in(const store::Version& version) {
    std::map<std::string, std::string> data;
    for (const auto& [name, entry] : version.entries()) {
      if (name.starts_with("data/")) data[name] = entry->bytes;
    }
    return data;
  }

  Shop shop_;
};

TEST_F(ReadBack, AlterWithWhatWasReadChangesAndLosesNothing) {
  const xml::Element definition = engine::load_definition(*stored()).assl;
  const auto data = data_in(*stored());
  ASSERT_FALSE(data.empty());
  for (const auto& [shown, sent] :
       {std::pair("ExpandFull", "ExpandFull"), std::pair("ExpandObject", "ObjectProperties"),
        std::pair("ObjectProperties", "ObjectProperties")}) {
    const std::string text = read(shown);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("<State>Processed"), HasSubstr("<LastProcessed>"),
                                     testing::Not(HasSubstr("=s3")), testing::Not(HasSubstr(">s4<"))));
    EXPECT_THAT(alter(text, sent).warnings(), IsEmpty());
    const xml::Element now = engine::load_definition(*stored()).assl;
    EXPECT_THAT(assl::differences(definition, now), IsEmpty()) << shown;
    EXPECT_THAT(xml::to_string(now), testing::AllOf(HasSubstr("Password=s3"), HasSubstr(">s4<")));
    EXPECT_EQ(data_in(*stored()), data);
  }
  EXPECT_EQ(cell_text(run(total_query())), "30.5");
}

TEST_F(ReadBack, AHiddenPasswordDoesNotFollowAChangedConnection) {
  std::string text = read("ExpandFull");
  text.replace(text.find("db.invalid"), 2, "other");
  EXPECT_THAT(error_of([&] { alter(text, "ExpandFull"); }), HasSubstr("in place of its password"));

  run(command("Delete", "<Object><DatabaseID>Shop</DatabaseID></Object>"));
  EXPECT_THAT(run(command("Create", "<ObjectDefinition>" + text + "</ObjectDefinition>")).warnings(),
              testing::ElementsAre(HasSubstr("Data source 'Source' has ******** in place of its password")));
}

}  // namespace
}  // namespace ck::test
