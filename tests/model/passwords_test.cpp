#include "model/cube/passwords.h"

#include "source/passwords.h"
#include "support/fixtures.h"

namespace ck::assl {
namespace {

using testing::HasSubstr;

TEST(Passwords, AreMaskedInEveryNotation) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"Data Source=db;Password=s3;User ID=u", "Data Source=db;Password=********;User ID=u"},
      {"PWD = 's;3''x' ;UID=u", "PWD =********;UID=u"},
      {"Pwd={s;3}}x};UID=u", "Pwd=********;UID=u"},
      {"Password=\"s;3", "Password=********"},
      {"Jet OLEDB:Database Password=s=3", "Jet OLEDB:Database Password=********"},
      {R"(Extended Properties="DSN=d;PWD=""s;3""";A=b)", R"(Extended Properties="DSN=d;PWD=********)"},
      {"postgresql://u:s@3@db:5432/dw", "postgresql://u:********@db:5432/dw"},
      {"postgresql://db/dw?password=s3", "postgresql://db/dw?password=********"},
      {"postgresql://u@db:5432/dw", "postgresql://u@db:5432/dw"},
      {"Password=;Integrated Security=SSPI", "Password=;Integrated Security=SSPI"},
  };
  for (const auto& [given, shown] : cases) EXPECT_EQ(source::without_passwords(given), shown);

  const xml::Element source = xml::parse(
      "<DataSource><ConnectionString>Pwd=s3</ConnectionString>"
      "<ImpersonationInfo><Account>a</Account><Password>s3</Password></ImpersonationInfo></DataSource>");
  EXPECT_THAT(xml::to_string(without_passwords(source)),
              testing::AllOf(testing::Not(HasSubstr("s3")), HasSubstr("Account")));
}

TEST(Passwords, DoNotTellConnectionsApart) {
  for (const auto* copy : {"Server=a; UID=u;", "Server=a;Pwd=********;UID=u", "Server=a;UID=u;Password='x;y'"}) {
    EXPECT_TRUE(same_connection("Server=a;Pwd=s3;UID=u", copy)) << copy;
  }
  EXPECT_TRUE(same_connection("postgresql://u:s3@a/dw", "postgresql://u@a/dw"));
  EXPECT_FALSE(same_connection("Server=a;Pwd=s3", "Server=b;Pwd=s3"));
  EXPECT_FALSE(same_connection("postgresql://a/dw?password=s3", "postgresql://b/dw?password=s3"));
  EXPECT_FALSE(same_connection(R"(Extended Properties="DSN=a;PWD=s3")", R"(Extended Properties="DSN=b;PWD=s3")"));
}

xml::Element database(std::string_view connection, std::string_view account, std::string_view more = "") {
  return xml::parse(
      ck::format("<Database><DataSources><DataSource><ID>DW</ID><ConnectionString>{}</ConnectionString>"
                 "<ImpersonationInfo>{}</ImpersonationInfo>{}</DataSource></DataSources></Database>",
                 connection, account, more));
}

TEST(Passwords, ComeBackOnlyWhereTheyWereHidden) {
  const xml::Element stored = database("Server=a;Pwd=s3", "<Account>etl</Account><Password>s4</Password>");
  const auto restored = [&](xml::Element given) {
    restore_passwords(given, stored);
    return xml::to_string(given);
  };
  EXPECT_EQ(restored(without_passwords(stored)), xml::to_string(stored));
  EXPECT_THAT(
      restored(database("Server=a", "", "<ConnectionStringSecurity>PasswordRemoved</ConnectionStringSecurity>")),
      HasSubstr("Pwd=s3"));
  for (const xml::Element& changed : {database("Server=a", "<Account>other</Account>"),
                                      database("Server=a;Pwd=new", "<Account>etl</Account><Password/>")}) {
    EXPECT_EQ(restored(changed), xml::to_string(changed));
  }
  EXPECT_THAT(test::error_of([&] { restored(database("Server=b;Pwd=********", "")); }),
              HasSubstr("data source 'DW' was changed, but has ******** in place of its password"));
}

}  // namespace
}  // namespace ck::assl
