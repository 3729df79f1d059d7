#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "base/memory.h"
#include "base/text.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/configuration.h"
#include "cli/design.h"
#include "cli/export.h"
#include "cli/serve.h"
#include "cli/terminal.h"
#include "cli/validators.h"
#include "source/passwords.h"

namespace ck::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

const CLI::Validator kHost(
    [](const std::string& text) {
      const bool is_host = !text.empty() && text.find_first_of("/@* ") == std::string::npos;
      return is_host ? "" : "give one host's name, as in example.com or example.com:8443";
    },
    "");

/// The name in `NAME=URL` has no slash, and no colon but that of a port. This tells it from an `=` in a URL or path.
std::map<std::string, std::string> read_sources(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> sources;
  for (const std::string& argument : arguments) {
    std::size_t mark = argument.find_first_of("=:/");
    if (mark != std::string::npos && argument[mark] == ':') mark = argument.find_first_not_of("0123456789", mark + 1);
    const bool named = mark != std::string::npos && argument[mark] == '=';
    const std::string name = named ? argument.substr(0, mark) : "";
    const std::string url = named ? argument.substr(mark + 1) : argument;
    if (url.empty()) throw CLI::ValidationError("--source", "the URL is empty");
    if (!sources.emplace(name, url).second) throw CLI::ValidationError("--source", "a data source is given twice");
  }
  return sources;
}

/// A message may repeat an argument, such as a URL that was put in the wrong place.
std::string without_passwords(std::string message, int argc, char** argv) {
  for (const std::string_view argument : std::span(argv, argc)) {
    const bool is_webhook = argc > 1 && argv[1] == std::string_view("webhook") && argument.contains("://");
    const std::size_t path = is_webhook ? argument.find_first_of("/?", argument.find("://") + 3) : argument.size();
    std::string shown = source::without_passwords(argument.substr(0, path));
    if (path < argument.size()) shown += ck::format("/{}", source::kPasswordMask);
    if (shown == argument) continue;
    for (std::size_t at = 0; (at = message.find(argument, at)) != std::string::npos; at += shown.size()) {
      message.replace(at, argument.size(), shown);
    }
  }
  return message;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "cubekiln " CUBEKILN_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Run `cubekiln COMMAND --help` for a command's options.");
    const Command program(&app_, std::bind_front(&CommandLine::add_client_command_to, this));
    add_server_commands();
    add_deploy();
    add_refresh(program);
    add_verify(program);
    add_diff(program);
    add_policy(program);
    add_check(program);
    add_history(program);
    add_rollback(program);
    add_schedule(program);
    add_webhook(program);
    add_process();
    add_exec();
    add_export();
    add_status();
    add_design();
    add_source();
    add_backup_commands(program);
    add_session_commands();
    add_user(program);
    add_trace(program);
  }

  int run(int argc, char** argv) {
    if (argc > 1 && argv[1] == kCompleteCommand) {
      for (const std::string& offer : completions(app_, std::vector<std::string>(argv + 2, argv + argc))) say(offer);
      return 0;
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      tell(without_passwords(ck::format("{}\nRun with --help for more information.", error.what()), argc, argv));
      return kWrongUsage;
    }
    if (!app_.get_subcommands().empty()) return 0;
    tell(app_.help());
    return kWrongUsage;
  }

  void run(const std::vector<std::string>& words) { app_.parse(std::vector(words.rbegin(), words.rend())); }

 private:
  CLI::Option* add_folder(CLI::App* command) {
    return command->add_option("--data", target_.folder, "The data folder")
        ->type_name("DIR")
        ->check(kNotEmpty)
        ->capture_default_str();
  }

  static CLI::Option* add_memory(CLI::App* command) {
    const auto set = [](std::size_t bytes) {
      if (bytes >= memory::kLeastLimit) return memory::set_limit(bytes);
      throw CLI::ValidationError("--memory", ck::format("give at least {}MB", memory::kLeastLimit / 1'000'000));
    };
    return command
        ->add_option_function<std::size_t>("--memory", set, "The most to use, such as 8GB; by default 80% of all")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
  }

  static CLI::Option* add_hosts(CLI::App* command, std::vector<std::string>& hosts) {
    return command
        ->add_option(
            "--allow-host", hosts,
            "Let Web.Contents, Synchronize, webhooks and the sources that database administrators name reach this host")
        ->type_name("HOST[:PORT]")
        ->allow_extra_args(false)
        ->check(kHost);
  }

  CLI::App* add_client_command(const std::string& name, const std::string& description, const Command::Action& action) {
    return add_client_command_to(name, description, action, &app_);
  }

  CLI::App* add_client_command_to(const std::string& name, const std::string& description,
                                  const Command::Action& action, CLI::App* parent) {
    CLI::App* command = parent->add_subcommand(name, description);
    CLI::Option* folder = add_folder(command);
    CLI::Option* server =
        command
            ->add_option("--server", target_.server,
                         "Work on a server, as CUBEKILN_USER with CUBEKILN_PASSWORD, or with CUBEKILN_TOKEN")
            ->type_name("URL")
            ->check(kNotEmpty)
            ->excludes(folder)
            ->excludes(add_memory(command))
            ->excludes(add_hosts(command, target_.allowed_hosts));
    command->add_option("--ca-file", target_.credentials.authorities_file, "Trust the certificates of this authority")
        ->type_name("FILE")
        ->check(CLI::ExistingFile.description(""))
        ->needs(server);
    command->add_flag("--plain-http", target_.credentials.plain_http, "Allow http:// beyond loopback")->needs(server);
    command->add_option("--format", format_, "How answers are printed")
        ->check(CLI::IsMember({"table", "csv", "json"}, CLI::ignore_case))
        ->capture_default_str();
    command->callback([this, action] {
      if (!target_.server.empty()) read_login();
      const std::string format = ascii_lower(format_);
      Client client(target_, format == "csv" ? Format::Csv : format == "json" ? Format::Json : Format::Table);
      action(client);
    });
    return command;
  }

  void read_login() {
    const auto variable = [](const char* name) -> std::string {
      const char* value = std::getenv(name);
      return value != nullptr ? value : "";
    };
    http::Credentials& credentials = target_.credentials;
    credentials.user = variable("CUBEKILN_USER");
    credentials.password = variable("CUBEKILN_PASSWORD");
    credentials.token = trim(variable("CUBEKILN_TOKEN"));
    if (credentials.user.empty()) credentials.user = "admin";
    if (credentials.password.empty() == credentials.token.empty()) {
      throw CLI::ValidationError("--server", "set CUBEKILN_PASSWORD or CUBEKILN_TOKEN to log in, but not both");
    }
  }

  CLI::App* add_server_command(const std::string& name, const std::string& description,
                               void (*action)(const ServeOptions&)) {
    CLI::App* command = app_.add_subcommand(name, description);
    add_folder(command);
    add_memory(command);
    command->add_option("--listen", serve_.server.listen, "The address to serve on; port 0 picks a free one")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    command->callback([this, action] {
      serve_.folder = target_.folder;
      action(serve_);
    });
    return command;
  }

  void add_server_commands() {
    add_server_command("demo", "Load a sample, change its source, refresh and verify; then serve, if on a terminal",
                       demo);
    CLI::App* command = add_server_command("serve", "Answer XMLA over HTTP", serve);
    command
        ->add_option("--allow-files", serve_.engine.allowed_folders,
                     "Let every database read source files in this folder")
        ->allow_extra_args(false)
        ->check(CLI::ExistingDirectory);
    add_hosts(command, serve_.engine.allowed_hosts);
    add_serve_options(Command(command, {}), serve_);
    add_configuration(*command);
  }

  void add_deploy() {
    CLI::App* command =
        add_client_command("deploy", "Create or update a database from a model", [this](Client& client) {
          deploy_.sources = read_sources(sources_);
          deploy(client, deploy_);
        });
    command
        ->add_option("MODEL", deploy_.model,
                     "A Visual Studio project or its folder, an .asdatabase, .xmla or .bim, or a folder of TMDL")
        ->required()
        ->check(kNotEmpty);
    command->add_option("--database", deploy_.database, "The ID and name to give it")
        ->type_name("NAME")
        ->check(kNotEmpty);
    command
        ->add_option("--source", sources_,
                     "Read from a folder, a .duckdb file, postgresql://, sqlserver://, trino:// or odbc:")
        ->type_name("[NAME=]URL")
        ->allow_extra_args(false);
    command->add_flag("--plan", deploy_.plan, "List what would be created, changed, kept and lost, and change nothing");
    command->add_flag("--allow-data-loss", deploy_.allow_data_loss, "Deploy even if that drops data or partitions");
  }

  void add_process() {
    CLI::App* command =
        add_client_command("process", "Load, update or clear a database's data", [this](Client& client) {
          const bool adds = process_.type == "add";
          if (adds && process_.objects.empty())
            throw CLI::ValidationError("--type add", "name a partition or a dimension");
          if (process_.query && !(adds && process_.objects.size() == 1)) {
            throw CLI::ValidationError("--query", "it needs --type add and one object");
          }
          process(client, process_);
        });
    command->add_option("DATABASE", process_.database, "Its name or ID")->required()->check(kNotEmpty);
    command
        ->add_option("OBJECT", process_.objects,
                     "A dimension, CUBE[/GROUP[/PARTITION]] or TABLE[/PARTITION]; by default everything")
        ->check(kNotEmpty);
    command->add_option("--type", process_.type, "The type of processing or refresh")
        ->transform(CLI::IsMember(process_types(), CLI::ignore_case))
        ->capture_default_str();
    command->add_option("--query", process_.query, "The rows to add, in the model's SQL, or in M for an M partition")
        ->type_name("SQL")
        ->check(kNotEmpty);
    command->add_flag("--allow-repeated-add", process_.allow_repeated_add, "Add rows that an earlier load has added");
    command->add_flag("--affected", process_.affected, "Also rebuild what this drops, before the commit");
    command->add_option("--max-parallel", process_.max_parallel, "How many objects are read at once")
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
    command->add_flag("--plan", process_.plan, "List the steps, and change nothing");
  }

  void add_exec() {
    CLI::App* command =
        add_client_command("exec", "Run an MDX, DAX or DMV query, or an XMLA or TMSL command", [this](Client& client) {
          if (exec_.file.empty() && !exec_.text) throw CLI::RequiredError("FILE, - or -c TEXT");
          exec(client, exec_);
        });
    CLI::Option* file = command->add_option("FILE", exec_.file, "The file that holds it, or - for the standard input");
    command->add_option("-c", exec_.text, "The text itself")->excludes(file);
    command->add_option("--database", exec_.database, "The database to query")->type_name("NAME")->check(kNotEmpty);
    command->add_flag("--plan", exec_.plan, "List what a command would do, and change nothing");
  }

  void add_export() {
    CLI::App* command =
        add_client_command("export", "Write a deployed definition to a file or folder, without passwords",
                           [this](Client& client) { export_database(client, database_, path_); });
    command->add_option("DATABASE", database_, "Its name or ID")->required()->check(kNotEmpty);
    command->add_option("PATH", path_, "A new .bim or .asdatabase, a folder for TMDL, or - for the standard output")
        ->required()
        ->check(kNotEmpty);
  }

  void add_design() {
    CLI::App* command = add_client_command("design", "Design aggregations for a measure group or table",
                                           [this](Client& client) { design(client, design_); });
    command->add_option("DATABASE", design_.database, "Its name or ID")->required()->check(kNotEmpty);
    command->add_option("GROUP", design_.group, "[CUBE/]GROUP, or a tabular table")->required()->check(kNotEmpty);
    command->add_flag("--from-queries", design_.from_queries, "Design for the queries that were logged");
    command->add_option("--storage", design_.storage, "The most that the design may take, such as 500MB")
        ->transform(CLI::AsSizeValue(true).description(""))
        ->type_name("SIZE");
    command->add_option("--optimization", design_.optimization, "Stop at this percentage of the possible gain")
        ->check(CLI::Range(0.0, 100.0).description(""))
        ->type_name("PERCENT");
    command->add_option("--design", design_.design, "Add to this existing design, and assign it to no partition")
        ->type_name("ID")
        ->check(kNotEmpty);
    command->add_flag("--plan", design_.plan, "List the aggregations, and change nothing");
  }

  void add_source() {
    CLI::App* source = app_.add_subcommand("source", "Check a database's data sources")->require_subcommand(1);
    const auto action = [this](Client& client) { check_sources(client, database_); };
    add_client_command_to("test", "Try the logins and every query, without loading rows", action, source)
        ->add_option("DATABASE", database_, "Its name or ID")
        ->required()
        ->check(kNotEmpty);
  }

  void add_status() {
    add_client_command("status", "Show what is deployed and processed",
                       [this](Client& client) { status(client, database_); })
        ->add_option("DATABASE", database_, "Its name or ID; by default all")
        ->check(kNotEmpty);
  }

  void add_session_commands() {
    add_client_command("sessions", "List a server's sessions and what they are running", sessions);
    add_client_command("cancel", "Stop what a session is running, and roll it back",
                       [this](Client& client) { cancel(client, session_); })
        ->add_option("SESSION", session_, "Its SPID or ID")
        ->required()
        ->check(kNotEmpty);
  }

  CLI::App app_{"Cubekiln, an Analysis Services server for Linux.", "cubekiln"};
  Target target_{.folder = "./cubekiln-data"};
  std::string format_ = "table";
  ServeOptions serve_;
  DeployOptions deploy_;
  std::vector<std::string> sources_;
  ProcessOptions process_;
  ExecOptions exec_;
  DesignOptions design_;
  std::string database_;
  std::string path_;
  std::string session_;
};

}  // namespace

void run_command(const std::vector<std::string>& words) { CommandLine().run(words); }

int run(int argc, char** argv) {
  try {
    memory::set_limit(memory::default_limit());
    return CommandLine().run(argc, argv);
  } catch (const std::exception& error) {
    tell("Error: " + without_passwords(error.what(), argc, argv));
    return kFailed;
  }
}

}  // namespace ck::cli
