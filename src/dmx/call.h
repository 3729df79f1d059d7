#pragma once

#include <initializer_list>
#include <vector>

#include "dmx/focus.h"
#include "dmx/functions.h"
#include "dmx/scope.h"

namespace ck::dmx {

/// A function's arguments, while it is bound. Flags are not counted among them.
class Call {
 public:
  Call(const Function& function, const Expression& syntax, const Scope& scope);

  const Scope& scope() const { return scope_; }
  std::size_t size() const { return arguments_.size(); }
  const Expression& operator[](std::size_t index) const { return *arguments_[index]; }
  Term scalar(std::size_t index) const { return bind_scalar((*this)[index], scope_); }
  Term table(std::size_t index) const { return bind_table((*this)[index], scope_); }
  /// The value of an argument that is a text or a parameter.
  std::string text(std::size_t index) const;

  /// Which one of these flags it has. Any flag that is never asked for is refused.
  std::optional<std::size_t> choose(std::initializer_list<std::string_view> flags);
  bool has(std::string_view flag) { return choose({flag}).has_value(); }

  /// Fails unless the query is of one of these kinds, and the model's algorithm suits the function.
  const std::shared_ptr<Focus>& focus(std::initializer_list<Focus::Kind> kinds, std::string_view place) const;
  const std::shared_ptr<Focus>& predicting() const;

  /// The message follows the function's name.
  [[noreturn]] void refuse(std::string_view message) const;

 private:
  friend Term bind_call(const Expression& syntax, const Scope& scope);

  const Function& function_;
  const Expression& syntax_;
  const Scope& scope_;
  std::vector<const Expression*> arguments_;
  std::vector<std::string> flags_;
};

Term bind_call(const Expression& syntax, const Scope& scope);

std::span<const Function> prediction_functions();
std::span<const Function> cluster_functions();
std::span<const Function> table_functions();
std::span<const Function> case_functions();

}  // namespace ck::dmx
