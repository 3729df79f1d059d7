#include "support/commands.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/xml.h"
#include "support/words.h"

namespace ck::tools {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  xml::escape(text, result);
  return result;
}

/// Nothing if there is nothing to wrap.
std::string wrapped(std::string_view name, std::string_view markup) {
  return markup.empty() ? "" : format("<{0}>{1}</{0}>", name, markup);
}

/// `clear-indexes` is `ProcessClearIndexes`.
std::string type_name(std::string_view word) {
  std::string name = "Process";
  for (const std::string& part : split(word, '-')) {
    if (!part.empty()) name += ascii_upper(part.substr(0, 1)) + part.substr(1);
  }
  return name;
}

std::vector<std::string_view> elements_of(std::string_view kind) {
  if (kind == "dimension") return {"Dimension"};
  if (kind == "cube") return {"Cube"};
  if (kind == "group") return {"Cube", "MeasureGroup"};
  if (kind == "partition") return {"Cube", "MeasureGroup", "Partition"};
  if (kind == "structure") return {"MiningStructure"};
  if (kind == "model") return {"MiningStructure", "MiningModel"};
  return {};
}

std::string ids(const CommandWriter& writer, const ObjectPath& object) {
  std::string markup = wrapped("DatabaseID", escaped(writer.database));
  for (std::size_t i = 0; i < object.ids.size(); ++i)
    markup += wrapped(format("{}ID", object.element(i)), escaped(object.ids[i]));
  return markup;
}

std::string query_source(const CommandWriter& writer, std::string_view sql) {
  return format(R"(<Source xsi:type="QueryBinding">{}{}</Source>)", wrapped("DataSourceID", escaped(writer.source)),
                wrapped("QueryDefinition", escaped(trim(sql))));
}

/// The `Name=Value` words of a command, and the query after `as`.
struct Options {
  std::string attributes, parallel_attributes, errors, sql;

  explicit Options(std::string_view text) {
    while (!trim(text).empty()) {
      const Word word = take_word(text);
      if (word.name.empty() && word.value == "as") {
        sql = text;
        return;
      }
      if (word.name.empty()) fail(ErrorKind::Syntax, "'{}' is not Name=Value.", word.value);
      const std::string attribute = format(R"( {}="{}")", word.name, escaped(word.value));
      if (word.name == "Transaction" || word.name == "ProcessAffectedObjects") {
        attributes += attribute;
      } else if (word.name == "MaxParallel") {
        parallel_attributes += attribute;
      } else {
        errors += wrapped(word.name, escaped(word.value));
      }
    }
  }
};

/// What replaces the stored bindings. It belongs to the outermost command.
struct OutOfLine {
  std::string bindings, views;

  void add(const CommandWriter& writer, const ObjectPath& object, const std::string& sql) {
    if (sql.empty()) return;
    if (object.kind != "dimension") {
      bindings += wrapped("Binding", ids(writer, object) + query_source(writer, sql));
    } else if (writer.view) {
      views += writer.view(object.ids[0], sql);
    } else {
      fail(ErrorKind::Invalid, "A query for a dimension needs the sketch.");
    }
  }
  std::string markup() const { return wrapped("Bindings", bindings) + views; }
};

/// With no `outer`, the command carries its own out-of-line bindings.
std::string write_process(const CommandWriter& writer, std::string_view text, OutOfLine* outer) {
  const std::string type = type_name(take_word(text).value);
  const ObjectPath object = writer.take_object(text);
  const Options options(text);
  OutOfLine own;
  (outer != nullptr ? *outer : own).add(writer, object, options.sql);
  return format("<Process{}><Object>{}</Object><Type>{}</Type>{}{}</Process>", options.attributes, ids(writer, object),
                type, wrapped("ErrorConfiguration", options.errors), own.markup());
}

std::string expand_macro(const CommandWriter& writer, std::string_view name, std::string_view text) {
  if (name == "process") return writer.process(text);
  if (name == "query") return query_source(writer, text);
  const ObjectPath object = writer.take_object(text);
  const Options options(text);
  if (name == "path") return ids(writer, object);
  if (name == "object") return wrapped("Object", ids(writer, object));
  OutOfLine out_of_line;
  out_of_line.add(writer, object, options.sql);
  return out_of_line.bindings + out_of_line.views;
}

}  // namespace

std::string_view ObjectPath::element(std::size_t depth) const { return elements_of(kind).at(depth); }

ObjectPath CommandWriter::take_object(std::string_view& text) const {
  std::string_view rest = text;
  const Word kind = trim(rest).empty() ? Word() : take_word(rest);
  if (!kind.name.empty() || kind.value.empty() || kind.value == "as") return {};
  ObjectPath object{kind.value};
  if (object.kind != "database") object.ids = split(take_word(rest).value, '/');
  text = rest;
  const std::size_t depth = elements_of(object.kind).size();
  if (object.kind != "model" && depth > 1 && object.ids.size() == 1 && complete) return complete(object);
  if (object.ids.size() != depth) {
    fail(ErrorKind::Invalid,
         "The object must be database, dimension D, cube C, group C/G, partition C/G/P, structure S or model S/M.");
  }
  return object;
}

std::string CommandWriter::process(std::string_view text) const { return write_process(*this, text, nullptr); }

std::string CommandWriter::batch(std::string_view settings, std::string_view lines, bool parallel) const {
  std::vector<std::string> entries;
  for (const std::string& line : split(lines, '\n')) {
    if (trim(line).empty()) continue;
    if (line[0] != ' ' || entries.empty()) entries.emplace_back();
    entries.back() += line + "\n";
  }
  const Options options(settings);
  OutOfLine out_of_line;
  std::string commands;
  for (const std::string& entry : entries) commands += write_process(*this, entry, &out_of_line);
  if (parallel) commands = format("<Parallel{}>{}</Parallel>", options.parallel_attributes, commands);
  return format("<Batch{}>{}{}{}</Batch>", options.attributes, commands, wrapped("ErrorConfiguration", options.errors),
                out_of_line.markup());
}

std::string CommandWriter::expand(std::string_view text) const {
  constexpr std::string_view kMacros[] = {"path", "object", "process", "query", "binding"};
  return expand_macros(text, kMacros, [&](auto name, auto argument) { return expand_macro(*this, name, argument); });
}

}  // namespace ck::tools
