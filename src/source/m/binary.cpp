#include "source/m/binary.h"

#include <fcntl.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>

#include "base/descriptor.h"

namespace ck::m {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{64} << 10;

icu::LocalUConverterPointer open_converter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) fail(ErrorKind::Unsupported, "The encoding {} is not supported.", name);
  return converter;
}

}  // namespace

std::string encoding_name(const Value& code_page) {
  const std::int64_t number = code_page.is_null() ? 65001 : code_page.integer();
  if (number > 28590 && number <= 28605) return format("ISO-8859-{}", number - 28590);
  switch (number) {
    case 65001: return "UTF-8";
    case 1200: return "UTF-16LE";
    case 1201: return "UTF-16BE";
    case 20127: return "US-ASCII";
    default: return format("windows-{}", number);
  }
}

struct TextReader::State {
  /// The next piece of the bytes, which is empty at the end.
  std::string_view take() {
    if (!file) {
      const std::string_view piece = rest.substr(0, kBlockBytes);
      rest.remove_prefix(piece.size());
      return piece;
    }
    block.resize(kBlockBytes);
    return {block.data(), file->read(block.data(), block.size())};
  }

  Value source;
  std::string encoding;
  std::optional<Descriptor> file;
  std::string_view rest;
  std::string block;
  icu::LocalUConverterPointer from;
  icu::LocalUConverterPointer to = open_converter("UTF-8");
  std::array<UChar, 2048> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  std::size_t lines = 1;
  bool ended = false;
};

TextReader::TextReader(Value source, const Value& code_page) : state_(std::make_unique<State>(std::move(source))) {
  const Value& own = state_->source;
  state_->encoding = encoding_name(own.is(Kind::Text) ? Value() : code_page);
  if (own.is(Kind::Text) || Binary::in(own).path().empty()) {
    state_->rest = own.is(Kind::Text) ? own.text() : own.bytes();
  } else {
    state_->file.emplace(Binary::in(own).path(), O_RDONLY | O_NONBLOCK);
  }
}

TextReader::~TextReader() = default;

bool TextReader::read(std::string& out) {
  State& state = *state_;
  if (state.ended) return false;
  std::string_view bytes = state.take();
  state.ended = bytes.empty();
  if (state.ended) bytes = "";
  UErrorCode status = U_ZERO_ERROR;
  if (state.from.isNull() != 0) {
    std::int32_t length = 0;
    const char* marked =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), &length, &status);
    if (marked != nullptr && static_cast<signed char>(bytes.front()) < 0) {
      state.encoding = marked;
      bytes.remove_prefix(length);
    }
    state.from = open_converter(state.encoding);
  }
  const std::size_t start = out.size();
  out.resize(start + 3 * bytes.size() + 16);
  char* target = out.data() + start;
  const char* next = bytes.data();
  ucnv_convertEx(state.to.getAlias(), state.from.getAlias(), &target, out.data() + out.size(), &next,
                 next + bytes.size(), state.pivot.data(), &state.pivot_source, &state.pivot_target,
                 state.pivot.data() + state.pivot.size(), 0, static_cast<UBool>(state.ended), &status);
  out.resize(target - out.data());
  state.lines += std::ranges::count(std::string_view(out).substr(start), '\n');
  if (U_FAILURE(status) != 0) {
    fail(ErrorKind::Source, "Line {} of {} is not {}. Give its code page, such as Encoding = 1252.", state.lines,
         subject(), state.encoding);
  }
  return true;
}

std::string TextReader::subject() const {
  return state_->file ? format("'{}'", Binary::in(state_->source).path()) : "the text";
}

std::string decode_text(const Value& source, const Value& code_page) {
  std::string text;
  for (TextReader reader(source, code_page); reader.read(text);) {
    if (text.size() > kMaxBinaryBytes)
      fail(ErrorKind::Limit, "The whole of {} is longer than {} MB.", reader.subject(), kMaxBinaryBytes >> 20);
  }
  return text;
}

}  // namespace ck::m
