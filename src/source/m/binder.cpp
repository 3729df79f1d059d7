// Finds what the names of a parsed text stand for.

#include <algorithm>
#include <unordered_map>

#include "source/m/once.h"
#include "source/m/syntax.h"

namespace ck::m {
namespace {

class Binder {
 public:
  explicit Binder(const std::function<void(Node&)>& bind_free) : bind_free_(bind_free) {}

  void bind(Node& node, const Node* parent, std::string_view step) {
    checkpoint();
    node.step = step;
    if (node.op == Op::Name) return resolve(node, parent);
    const bool scoped = node.op >= Op::Let && node.op <= Op::List;
    if (scoped) enter(node);
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const bool defines = scoped && node.op != Op::Function && i < node.names.size();
      if (scoped) scopes_.back().defining = defines ? i : SIZE_MAX;
      bind(*node.operands[i], &node, defines && node.op == Op::Let && step.empty() ? node.names[i] : step);
    }
    if (scoped) leave();
  }

 private:
  struct Scope {
    Node* node;
    std::unordered_map<std::string_view, std::size_t> positions;
    std::size_t defining = SIZE_MAX;  ///< A variable's own expression sees it only as `@name`.
    std::size_t anchor_depth = 0;
    std::vector<std::vector<std::size_t>> uses;  ///< For each variable, the others that computing it asks for.
    std::vector<std::size_t> asked_later;        ///< By fields, items, functions and inner variables.
  };

  void enter(Node& node) {
    Scope& scope = scopes_.emplace_back(&node);
    for (std::size_t i = 0; i < node.names.size(); ++i) scope.positions[node.names[i]] = i;
    scope.uses.resize(node.names.size());
    if (node.op == Op::Function) node.fields_read.emplace();
  }

  void leave() {
    Scope& scope = scopes_.back();
    std::vector<bool>& lasting = scope.node->lasting;
    lasting.resize(scope.uses.size());
    while (!scope.asked_later.empty()) {
      const std::size_t variable = scope.asked_later.back();
      scope.asked_later.pop_back();
      if (!lasting[variable]) scope.asked_later.append_range(scope.uses[variable]);
      lasting[variable] = true;
    }
    scopes_.pop_back();
  }

  void resolve(Node& node, const Node* parent) {
    for (std::size_t depth = scopes_.size(); depth > 0; --depth) {
      Scope& scope = scopes_[depth - 1];
      const auto found = scope.positions.find(node.name);
      if (found == scope.positions.end() || (found->second == scope.defining && !node.flag)) continue;
      node.op = Op::Local;
      node.index = found->second;
      node.binder = scope.node;
      if (node.index == 0 && scope.node->fields_read) note_use(scope.node->fields_read, *parent);
      bool later = false;
      for (Scope& inner : std::span(scopes_).subspan(depth)) {
        later = later || inner.node->op != Op::Let || inner.defining != SIZE_MAX;
        inner.anchor_depth = std::max(inner.anchor_depth, depth);
        inner.node->anchor = scopes_[inner.anchor_depth - 1].node;
      }
      if (later) scope.asked_later.push_back(node.index);
      if (scope.defining != SIZE_MAX) scope.uses[scope.defining].push_back(node.index);
      return;
    }
    bind_free_(node);
  }

  static void note_use(std::optional<std::vector<std::string>>& fields, const Node& user) {
    const Node& first = *user.operands.front();
    if (user.op == Op::Field) {
      fields->push_back(user.name);
    } else if (user.op == Op::Project) {
      fields->append_range(user.names);
    } else if (user.op != Op::Invoke || first.op != Op::Constant || first.name != "Table.RowCount") {
      fields.reset();
    }
  }

  const std::function<void(Node&)>& bind_free_;
  std::vector<Scope> scopes_;
};

}  // namespace

void bind_names(Document& document, const std::function<void(Node&)>& bind_free) {
  Binder(bind_free).bind(*document.root, nullptr, {});
}

}  // namespace ck::m
