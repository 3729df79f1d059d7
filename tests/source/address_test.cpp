// What the drivers are told. Nothing here connects to anything.

#include "source/database/address.h"

#include <map>

#include "support/fixtures.h"

namespace ck::source {
namespace {

using test::error_of;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const OdbcDriver kFreeTds{"", "/lib/libtdsodbc.so"};
const OdbcDriver kPsqlOdbc{"", "/lib/psqlodbcw.so"};
const OdbcDriver kMicrosoft17{"ODBC Driver 17 for SQL Server", "/opt/microsoft/libmsodbcsql-17.10.so.6.1"};
const OdbcDriver kMicrosoft18{"ODBC Driver 18 for SQL Server", "/opt/microsoft/libmsodbcsql-18.3.so.2.1"};

class AddressTest : public testing::Test {
 protected:
  Address address(const std::string& url) {
    const Machine machine{[&](const std::string& name) { return variables[name]; }, [&] { return kerberos; },
                          [&] { return drivers; }};
    return resolve({.url = url, .properties = properties, .id = "Sales DW", .name = "Sales"}, access, machine);
  }
  std::string text(const std::string& url) { return address(url).text; }
  std::string error(const std::string& url) {
    return error_of([&] { address(url); });
  }

  std::map<std::string, std::string> variables;
  bool kerberos = false;
  std::vector<OdbcDriver> drivers{kMicrosoft17, kMicrosoft18, kFreeTds, kPsqlOdbc};
  Properties properties;
  Access access;
};

TEST_F(AddressTest, OleDbGoesToMicrosoftsNewestDriver) {
  const Address found = address(
      "Provider=SQLNCLI11.1;Data Source=dw;Persist Security Info=True;Password='a;''b}';User ID=etl;Initial Catalog=My "
      "Sales;Use Procedure for Prepare=1;Auto Translate=True;Packet Size=4096;Initial File Name=\"\";Connect "
      "Timeout=7");
  EXPECT_EQ(found.driver, Address::Driver::Odbc);
  EXPECT_EQ(
      found.text,
      "Driver=ODBC Driver 18 for SQL Server;Server=tcp:dw;Encrypt=no;TrustServerCertificate=yes;Database=My Sales;"
      "APP=Cubekiln;UID=etl;PWD={a;'b}}};");
  EXPECT_EQ(found.connect_seconds, 7);
}

TEST_F(AddressTest, FreeTdsServesWhereMicrosoftsDriverIsAbsent) {
  drivers = {kFreeTds};
  EXPECT_EQ(text("Server=dw;Database=S;uid=etl;pwd=x;ApplicationIntent=ReadOnly"),
            "Driver=/lib/libtdsodbc.so;Server=dw;Port=1433;TDS_Version=7.4;ClientCharset=UTF-8;Encryption=request;"
            "Database=S;APP=Cubekiln;ApplicationIntent=ReadOnly;UID=etl;PWD={x};");
  EXPECT_THAT(text("Server=dw\\bi;uid=etl;pwd=x"), AllOf(HasSubstr("Server=dw\\bi;"), Not(HasSubstr("Port="))));
  drivers.clear();
  EXPECT_THAT(error("Server=dw;uid=etl;pwd=x"), HasSubstr("No ODBC driver for SQL Server"));
}

TEST_F(AddressTest, ServersAreNamedInManyWays) {
  for (const auto& [given, expected] : std::map<std::string, std::string>{{"Data Source=TCP:dw, 1444", "dw,1444"},
                                                                          {"Address=dw\\bi", "dw\\bi"},
                                                                          {"Server=dw\\bi,1444", "dw,1444"},
                                                                          {"Data Source=.\\bi", "localhost\\bi"},
                                                                          {"DataSource=(local)", "localhost"}}) {
    EXPECT_THAT(text(given + ";UID=u;PWD=p"), HasSubstr("Server=tcp:" + expected + ";")) << given;
  }
  for (const char* server : {"np:dw", "(localdb)\\x", R"(\\dw\pipe\sql\query)", "dw;Network Library=dbnmpntw"}) {
    EXPECT_THAT(error(ck::format("UID=u;PWD=p;Server={}", server)), HasSubstr("only by TCP")) << server;
  }
  EXPECT_THAT(error("Server=dw,99999;UID=u;PWD=p"), HasSubstr("port"));
  EXPECT_THAT(error("Provider=SQLOLEDB;UID=u;PWD=p"), HasSubstr("no server"));
}

TEST_F(AddressTest, SqlServerUrlsCheckTheCertificateUnlessToldNotTo) {
  EXPECT_EQ(text("sqlserver://etl:p%40ss@dw:1444/Sales"),
            "Driver=ODBC Driver 18 for SQL Server;Server=tcp:dw,1444;Encrypt=yes;TrustServerCertificate=no;"
            "Database=Sales;APP=Cubekiln;UID=etl;PWD={p@ss};");
  EXPECT_THAT(text("sqlserver://etl:p@dw/bi?database=Sales"), AllOf(HasSubstr("tcp:dw\\bi;"), HasSubstr("=Sales;")));
  EXPECT_THAT(text("Provider=MSOLEDBSQL19;Server=dw;UID=u;PWD=p"), HasSubstr("Encrypt=yes;TrustServerCertificate=no"));
  drivers = {kFreeTds};
  EXPECT_THAT(error("sqlserver://etl:p@dw/Sales"), HasSubstr("TrustServerCertificate=true"));
  EXPECT_THAT(text("sqlserver://etl:p@dw/Sales?TrustServerCertificate=true"), HasSubstr("Encryption=require;"));
  EXPECT_THAT(text("sqlserver://etl:p@dw/Sales?encrypt=strict"), HasSubstr("Encryption=strict;"));
}

TEST_F(AddressTest, OdbcProvidersReachTheSameMapping) {
  const auto mapped = AllOf(StartsWith("Driver=ODBC Driver 18"), HasSubstr("tcp:dw;"), HasSubstr("PWD={a;b};"));
  EXPECT_THAT(text("Driver={SQL Server Native Client 11.0};Server=dw;Uid=u;Pwd={a;b}"), mapped);
  EXPECT_THAT(text(R"(Provider=MSDASQL.1;Extended Properties="Driver={SQL Server};Server=dw;Uid=u;Pwd={a;b}")"),
              mapped);
  properties.managed_provider = "System.Data.Odbc";
  EXPECT_THAT(text("Server=dw;Driver={SQL Server};Uid=u;Pwd={a;b}"), mapped);
  EXPECT_THAT(text("odbc:Driver={ODBC Driver 17 for SQL Server};Server=dw;Uid=u;Pwd=p"),
              StartsWith("Driver=ODBC Driver 17"));
  properties.managed_provider = "";
  EXPECT_EQ(text("Provider=MSDASQL;Data Source=Sales;User ID=u;Password=p"), "DSN=Sales;UID=u;PWD={p};");
}

TEST_F(AddressTest, PostgresUrlsAndNpgsqlGoToLibpq) {
  const Address found =
      address("postgres://etl:it's%5C@one:5433,[::1]/dw?sslmode=require&options=-c%20search_path%3Ds");
  EXPECT_EQ(found.driver, Address::Driver::Libpq);
  EXPECT_THAT(found.text, AllOf(StartsWith("host='one,::1' port='5433,' connect_timeout='60'"),
                                HasSubstr("options='-c search_path=s'"), HasSubstr("dbname='dw' sslmode='require'"),
                                HasSubstr(R"(user='etl' password='it\'s\\')")));
  properties.managed_provider = "Npgsql";
  EXPECT_THAT(text("Host=pg;Port=6432;Database=dw;Username=etl;Password=p;SSL Mode=VerifyFull;Pooling=true;Timeout=5"),
              AllOf(StartsWith("host='pg' port='6432' connect_timeout='5'"), HasSubstr("sslmode='verify-full'")));
}

TEST_F(AddressTest, NpgsqlsSearchPathIsOneArgument) {
  properties.managed_provider = "Npgsql";
  EXPECT_THAT(text("Host=pg;Search Path=dw, public"), HasSubstr(R"(options=' -c search_path=dw,\\ public')"));
}

TEST_F(AddressTest, IntegratedSecuritySaysWhatToSet) {
  const std::string model = "Provider=SQLNCLI11.1;Data Source=dw\\bi;Integrated Security=SSPI;Initial Catalog=Sales";
  EXPECT_THAT(error(model), AllOf(HasSubstr("CUBEKILN_SOURCE_SALES_DW_SERVER='dw\\bi'"), HasSubstr("kinit"),
                                  HasSubstr("CUBEKILN_SOURCE_SALES_DW_PASSWORD_FILE")));
  kerberos = true;
  EXPECT_THAT(text(model), AllOf(HasSubstr("Trusted_Connection=yes;"), Not(HasSubstr("UID"))));
  variables = {{"CUBEKILN_SOURCE_SALES_DW_SERVER", "DW\\BI"},
               {"CUBEKILN_SOURCE_SALES_DW_USER", "etl"},
               {"CUBEKILN_SOURCE_SALES_DW_PASSWORD", "hunter2"}};
  EXPECT_THAT(text(model), AllOf(HasSubstr("UID=etl;PWD={hunter2};"), Not(HasSubstr("Trusted"))));
  const test::Scratch folder;
  variables["CUBEKILN_SOURCE_SALES_DW_PASSWORD_FILE"] = folder.write("secret", "from a file\n");
  EXPECT_THAT(text(model), HasSubstr("PWD={from a file};"));
  properties = {.account = "CORP\\cube", .password = "own"};
  EXPECT_THAT(text(model), AllOf(StartsWith("Driver=/lib/libtdsodbc.so"), HasSubstr("UID=CORP\\cube;PWD={own};")));
}

TEST_F(AddressTest, TheAdministratorsPasswordGoesOnlyToItsServer) {
  variables = {{"CUBEKILN_SOURCE_SALES_DW_SERVER", "dw"}, {"CUBEKILN_SOURCE_SALES_DW_PASSWORD", "hunter2"}};
  EXPECT_THAT(text("postgresql://etl@dw/s"), HasSubstr("user='etl' password='hunter2'"));
  EXPECT_THAT(text("postgresql://etl:own@dw/s"), HasSubstr("password='own'"));
  for (const char* url : {"postgresql://etl@other/s", "postgresql://etl@dw:5999/s", "postgresql://etl@other,dw/s",
                          "postgresql://etl@dw/s?host=other", "odbc:Driver=PostgreSQL;Server=dw;Port=5999"}) {
    EXPECT_THAT(text(url), Not(HasSubstr("hunter2"))) << url;
  }
  EXPECT_THAT(error("Server=other;UID=etl"), AllOf(HasSubstr("for another server"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(error("odbc:DSN=dw;Server=other"), HasSubstr("'Server' is not supported"));
}

TEST_F(AddressTest, SettingsThatNameFilesOrLibrariesAreRefused) {
  const test::Scratch folder;
  const std::string file = folder.write("file", "");
  drivers.push_back({"Other", "/lib/libother.so"});
  for (const char* start :
       {"postgresql://u:p@pg/dw?passfile=", "postgresql://u:p@pg/dw?sslkey=", "postgresql://u:p@pg/dw?service=",
        "odbc:Driver=PostgreSQL Unicode;Server=pg;pqopt=passfile=",
        "odbc:Driver=FreeTDS;Server=dw;UID=u;PWD={p};DumpFile=", "odbc:DSN=dw;SAVEFILE=",
        "odbc:Driver=Other;Server=s;FILEDSN=", "Server=dw;UID=u;PWD='p';AttachDBFilename="}) {
    EXPECT_THAT(error(start + file), HasSubstr("is not supported")) << start;
  }
  EXPECT_THAT(error("odbc:Server=s;Driver=" + file), HasSubstr("odbcinst.ini"));
  EXPECT_THAT(error("odbc:Driver=Other;Server=s;Database=" + file), HasSubstr("is a path"));
  EXPECT_THAT(error("odbc:DSN=dw;Database=" + file), HasSubstr("is a path"));
  EXPECT_EQ(text("odbc:Driver=/lib/libother.so;Server=s;Database=d"), "Driver=Other;Server=s;Database=d;");
  EXPECT_THAT(error("postgresql://u:p@pg/dw?sslrootcert=" + file), HasSubstr("--allow-files"));
  access.allowed_folders = {folder.path()};
  EXPECT_THAT(text("postgresql://u:p@pg/dw?sslrootcert=" + file), HasSubstr("sslrootcert="));
}

TEST_F(AddressTest, ValuesStayValues) {
  EXPECT_THAT(text("Server=dw;UID=u;PWD=p;Database='a};APP=b'"), HasSubstr("Database={a}};APP=b};"));
  EXPECT_THAT(error("odbc:Driver=PostgreSQL;Server=pg;Database={a;B2=1}"), HasSubstr("cannot take"));
  EXPECT_THAT(error("Server=dw;UID=u;PWD=p;Database=a\u013BAPP\u013Db"), HasSubstr("punctuation"));
  EXPECT_THAT(text("Server=dw;UID=u;PWD=p;Database=\u017Dilina"), HasSubstr("Database=\u017Dilina;"));
  EXPECT_THAT(error("postgresql://u:a%00b@pg/dw"), HasSubstr("NUL"));
}

TEST_F(AddressTest, NoErrorRepeatsAPassword) {
  for (const char* url :
       {"Server=dw;UID=u;Password=hun;ter2", "Server=dw;UID=u;Password=hun;ter2=x",
        "Server=dw;UID=u;Password='hun'ter2", "odbc:DSN=x;PWD={hunter2", "postgresql://u:hun/ter2@pg/dw",
        "postgresql://u:hun?ter2@pg/dw", "postgresql://u:1?ter2=@pg/dw", "postgresql://u:hun%ter2@pg/dw",
        "sqlserver://u:hunter2", "mysql://u:hunter2@db/dw", "Provider=OraOLEDB;Password=hunter2"}) {
    EXPECT_THAT(error(url), AllOf(Not(""), Not(HasSubstr("ter2")))) << url;
  }
}

}  // namespace
}  // namespace ck::source
