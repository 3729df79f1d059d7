#pragma once

// The parts that DMX statements are made of. Each function reads one from the cursor on.

#include <string_view>

#include "base/lexer.h"
#include "dmx/syntax.h"

namespace ck::dmx {

inline constexpr std::string_view kLanguage = "DMX";

/// Whether the token is bracketed, or a word that is not reserved.
bool is_name(const Token& token);
bool is_text(const Token& token);
Name read_name(TokenStream& tokens, std::string_view what);
/// A statement may end with a semicolon.
void read_end(TokenStream& tokens);

Expression read_expression(TokenStream& tokens);
/// In a sub-select of an expression, `FROM` is followed by a nested table and not by a model.
Select read_select(TokenStream& tokens, bool is_nested);
/// `OPENQUERY`, `SHAPE` or a `SELECT` in parentheses.
Source read_source_query(TokenStream& tokens);

}  // namespace ck::dmx
