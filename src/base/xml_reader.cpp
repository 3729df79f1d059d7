#include <expat.h>

#include <algorithm>
#include <exception>
#include <map>
#include <memory>

#include "base/error.h"
#include "base/text.h"
#include "base/xml_stream.h"

namespace ck::xml {
namespace {

constexpr char kSeparator = '\1';
constexpr std::size_t kMaxNodes = 5'000'000;
constexpr std::size_t kMaxNamespaceLength = 256;  // Each element keeps a copy.

/// Expat joins a name's parts as namespace, local name, prefix.
template <typename Node>
void split_name(std::string_view joined, Node& node) {
  if (const std::size_t first = joined.find(kSeparator); first != std::string_view::npos) {
    node.space = joined.substr(0, first);
    joined.remove_prefix(first + 1);
  }
  const std::size_t second = joined.find(kSeparator);
  node.name = joined.substr(0, second);
  if (second != std::string_view::npos) node.prefix = joined.substr(second + 1);
}

class Reader {
 public:
  // Naming the encoding overrides the declaration, which .NET often gets wrong. Expat still recognises UTF-16.
  Reader() : parser_(XML_ParserCreateNS("UTF-8", kSeparator), XML_ParserFree) {
    XML_SetUserData(parser_.get(), this);
    XML_SetReturnNSTriplet(parser_.get(), 1);
    XML_SetElementHandler(parser_.get(), handler<&Reader::open>, handler<&Reader::close>);
    XML_SetCharacterDataHandler(parser_.get(), handler<&Reader::add_text>);
    XML_SetNamespaceDeclHandler(parser_.get(), handler<&Reader::declare>, handler<&Reader::undeclare>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), handler<&Reader::refuse_doctype>);
  }

  void divert(std::string_view name, const Taker& take) {
    diverted_ = name;
    take_ = &take;
  }

  Element read(std::string_view bytes) {
    constexpr std::size_t kPiece = std::size_t{1} << 28;
    for (bool last = false; !last; bytes.remove_prefix(std::min(bytes.size(), kPiece))) {
      last = bytes.size() <= kPiece;
      const std::string_view piece = bytes.substr(0, kPiece);
      if (XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), last ? 1 : 0) == XML_STATUS_OK)
        continue;
      if (failure_) std::rethrow_exception(failure_);
      refuse(ErrorKind::Syntax, XML_ErrorString(XML_GetErrorCode(parser_.get())));
    }
    return std::move(open_.front().children.front());
  }

 private:
  /// Keeps exceptions out of expat's C frames.
  template <auto Method, typename... Args>
  static void handler(void* self, Args... arguments) {
    auto& reader = *static_cast<Reader*>(self);
    if (reader.failure_) return;
    try {
      (reader.*Method)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  [[noreturn]] void refuse(ErrorKind kind, std::string_view reason) const {
    fail(kind, "XML error at line {}, column {}: {}.", XML_GetCurrentLineNumber(parser_.get()),
         XML_GetCurrentColumnNumber(parser_.get()) + 1, reason);
  }

  void count_node() {
    if (++nodes_ > kMaxNodes) refuse(ErrorKind::Limit, format("more than {} elements and attributes", kMaxNodes));
  }

  void open(const char* name, const char** attributes) {
    if (open_.size() > kMaxDepth) refuse(ErrorKind::Limit, format("elements nest deeper than {} levels", kMaxDepth));
    count_node();
    Element& element = open_.emplace_back();
    split_name(name, element);
    if (element.name == diverted_) nodes_before_ = nodes_ - 1;
    element.line = static_cast<int>(XML_GetCurrentLineNumber(parser_.get()));
    element.declarations.swap(pending_);
    for (; *attributes != nullptr; attributes += 2) {
      count_node();
      Attribute& attribute = element.attributes.emplace_back();
      split_name(attributes[0], attribute);
      attribute.value = attributes[1];
      if (attribute.name == "type" || attribute.name == "base") keep_prefix(attribute.value, element);
    }
  }

  void keep_prefix(const std::string& qualified_name, Element& element) {
    const std::size_t colon = qualified_name.find(':');
    if (colon == std::string::npos) return;
    const auto found = scopes_.find(qualified_name.substr(0, colon));
    if (found == scopes_.end() || found->second.empty()) return;
    if (!std::ranges::contains(element.declarations, found->first, &Declaration::prefix)) {
      element.declarations.push_back({found->first, found->second.back()});
    }
  }

  void close(const char* /*name*/) {
    Element element = std::move(open_.back());
    open_.pop_back();
    if (!element.children.empty() && trim(element.text).empty()) element.text = std::string();
    if (element.name == diverted_ && open_.size() > 1 && (*take_)(element, open_)) {
      nodes_ = nodes_before_;
      return;
    }
    open_.back().children.push_back(std::move(element));
  }

  void add_text(const char* text, int length) { open_.back().text.append(text, length); }

  void declare(const char* prefix, const char* space) {
    count_node();
    const Declaration& declared = pending_.emplace_back(prefix != nullptr ? prefix : "", space != nullptr ? space : "");
    if (declared.space.size() > kMaxNamespaceLength) {
      refuse(ErrorKind::Limit, format("a namespace is longer than {} bytes", kMaxNamespaceLength));
    }
    scopes_[declared.prefix].push_back(declared.space);
  }

  void undeclare(const char* prefix) { scopes_[prefix != nullptr ? prefix : ""].pop_back(); }

  void refuse_doctype(const char*, const char*, const char*, int) {
    refuse(ErrorKind::Syntax, "a DOCTYPE is not allowed");
  }

  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::vector<Element> open_{1};  ///< The first stands for the document.
  std::vector<Declaration> pending_;
  std::map<std::string, std::vector<std::string>> scopes_;
  std::size_t nodes_ = 0;
  std::string_view diverted_;
  const Taker* take_ = nullptr;
  std::size_t nodes_before_ = 0;  ///< The diverted element that is open.
  std::exception_ptr failure_;
};

}  // namespace

Element parse(std::string_view bytes) { return Reader().read(bytes); }

Element parse_visiting(std::string_view bytes, std::string_view name,
                       const std::function<void(const Element&)>& visit) {
  return parse_taking(bytes, name, [&](const Element& element, std::span<const Element>) {
    visit(element);
    return true;
  });
}

Element parse_taking(std::string_view bytes, std::string_view name, const Taker& take) {
  Reader reader;
  reader.divert(name, take);
  return reader.read(bytes);
}

const Element* Element::child(std::string_view local_name) const {
  const auto found = std::ranges::find(children, local_name, &Element::name);
  return found == children.end() ? nullptr : &*found;
}

Element* Element::child(std::string_view local_name) {
  return const_cast<Element*>(static_cast<const Element*>(this)->child(local_name));
}

std::string_view Element::child_text(std::string_view local_name) const {
  const Element* found = child(local_name);
  return found == nullptr ? std::string_view() : trim(found->text);
}

const std::vector<Element>& Element::items(std::string_view local_name) const {
  static const std::vector<Element> none;
  const Element* found = child(local_name);
  return found == nullptr ? none : found->children;
}

const std::string* Element::attribute(std::string_view local_name) const {
  const auto found = std::ranges::find(attributes, local_name, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

std::string_view Element::type() const {
  for (const Attribute& candidate : attributes) {
    if (candidate.name == "type" && candidate.space == kSchemaInstance) {
      return std::string_view(candidate.value).substr(candidate.value.find(':') + 1);
    }
  }
  return {};
}

}  // namespace ck::xml
