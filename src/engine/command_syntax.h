#pragma once

// Reads the commands that hold no other command.

#include <initializer_list>
#include <string_view>

#include "engine/tasks.h"

namespace ck::engine {

using Names = std::initializer_list<std::string_view>;

/// "" if it is absent. Case is ignored, as Microsoft's own pages spell some attributes in two ways: `maxParallel`.
std::string_view attribute(const xml::Element& element, std::string_view name);
// A misspelt attribute or child would otherwise mean its default, without a word.
void allow_attributes(const xml::Element& element, Names names);
void allow_children(const xml::Element& element, Names names);
/// One of `choices`, by its position.
std::size_t read_choice(const xml::Element& element, Names choices);
[[noreturn]] void refuse_child(const xml::Element& child, std::string_view parent);
void require_namespace(const xml::Element& command);

/// Whether the element is one of the options that `Process` and `Batch` share.
bool is_processing_option(const xml::Element& element);
/// Those of a `Process` or `Batch`, but for bindings, over `inherited`.
Process read_options(const xml::Element& element, Process inherited);
Process read_process(const xml::Element& command, const Process& inherited);
/// One in the namespace of TOM.
TomCommands read_tom_command(const xml::Element& command);
/// Any other command.
Task read_other(const xml::Element& command);

}  // namespace ck::engine
