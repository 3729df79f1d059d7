// Binary.*, Lines.*, and the conversions between text and bytes.

#define ZLIB_CONST
#include <unicode/unistr.h>
#include <zlib.h>

#include <array>
#include <charconv>

#include "source/base64.h"
#include "source/m/binary.h"
#include "source/m/library/arguments.h"
#include "source/m/library/families.h"

namespace ck::m {
namespace {

constexpr std::size_t kMaxInflatedBytes = std::size_t{256} << 20;
constexpr int kGZip = 0;

Value from_text(const Value& text, const Value& encoding) {
  const std::string& digits = text.text();
  if (choice_of(encoding, "BinaryEncoding", 2) == 0) {
    auto bytes = source::from_base64(digits, " \t\r\n");
    if (!bytes) throw Failure("DataFormat.Error", format("The text {} is not Base64.", describe(text, 40)));
    return Value::binary(std::move(*bytes));
  }
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2) {
    std::uint8_t byte = 0;
    const char* end = digits.data() + i + 2;
    if (digits.size() % 2 != 0 || std::from_chars(digits.data() + i, end, byte, 16).ptr != end)
      throw Failure("DataFormat.Error", format("The text {} is not hexadecimal.", describe(text, 40)));
    bytes += static_cast<char>(byte);
  }
  return Value::binary(std::move(bytes));
}

Value from_numbers(const Value& list) {
  std::string bytes;
  for (const Value& item : list.list().items()) bytes += static_cast<char>(choice_of(item.integer(), "byte", 256));
  return Value::binary(std::move(bytes));
}

Value decompress(const Call& call) {
  if (call[1].integer() == -1) return call[0];
  const bool gzip = choice_of(call[1], "Compression", 2) == kGZip;
  const std::string& input = call[0].bytes();
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(input.data()), .avail_in = static_cast<uInt>(input.size())};
  check(inflateInit2(&stream, gzip ? MAX_WBITS + 16 : -MAX_WBITS) == Z_OK, "zlib starts");
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string output;
  for (;;) {
    constexpr std::size_t kStep = std::size_t{64} << 10;
    call.poll();
    if (output.size() > kMaxInflatedBytes)
      fail(ErrorKind::Limit, "The data would decompress to more than {} MB.", kMaxInflatedBytes >> 20);
    output.resize(output.size() + kStep);
    stream.next_out = reinterpret_cast<Bytef*>(output.data() + output.size() - kStep);
    stream.avail_out = kStep;
    const int status = inflate(&stream, Z_NO_FLUSH);
    output.resize(output.size() - stream.avail_out);
    if (status != Z_OK && status != Z_STREAM_END)
      throw Failure("DataFormat.Error", format("The compressed data is damaged: {}.",
                                               stream.msg != nullptr ? stream.msg : "it ends too early"));
    if (status == Z_OK) continue;
    // A gzip file may be several, joined end to end.
    if (!gzip || stream.avail_in == 0) return Value::binary(std::move(output));
    inflateReset(&stream);
  }
}

Value encode_text(const Call& call) {
  const std::string name = encoding_name(call[1]);
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8((is_true(call[2]) ? "\uFEFF" : "") + call[0].text());
  std::string bytes(text.extract(0, text.length(), nullptr, 0, name.c_str()), '\0');
  if (bytes.empty() && text.length() > 0) fail(ErrorKind::Unsupported, "The encoding {} is not supported.", name);
  text.extract(0, text.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()), name.c_str());
  return Value::binary(std::move(bytes));
}

Value lines_of(std::string_view text, const Value& quote_style, const Value& with_separators) {
  const bool quotes = choice_of(quote_style, "QuoteStyle", 2) == 1;
  std::vector<Value> lines;
  while (!text.empty()) {
    std::size_t end = 0;
    for (bool quoted = false; end < text.size() && (quoted || (text[end] != '\n' && text[end] != '\r')); ++end)
      quoted = quoted != (quotes && text[end] == '"');
    const std::size_t next = std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    lines.emplace_back(text.substr(0, is_true(with_separators) ? next : end));
    if (lines.size() > kMaxListItems) break;
    text.remove_prefix(next);
  }
  return Value::list(std::move(lines));
}

}  // namespace

void add_binaries(Library& library) {
  library.add("#binary(value)",
              [](const Call& call) { return call[0].is(Kind::Text) ? from_text(call[0], {}) : from_numbers(call[0]); });
  library.add_passing_null("Binary.FromText(text as nullable text, optional encoding as number)",
                           [](const Call& call) { return from_text(call[0], call[1]); });
  library.add_passing_null("Binary.From(value, optional encoding as number)", [](const Call& call) {
    return call[0].is(Kind::Binary) ? call[0] : from_text(call[0], call[1]);
  });
  library.add_passing_null("Binary.ToText(binary as nullable binary, optional encoding as number)",
                           [](const Call& call) {
                             if (choice_of(call[1], "BinaryEncoding", 2) == 0)
                               return source::to_base64(call[0].bytes());
                             std::string digits;
                             for (const char byte : call[0].bytes()) digits += format("{:02x}", byte & 0xFF);
                             return digits;
                           });
  library.add("Binary.FromList(list as list)", [](const Call& call) { return from_numbers(call[0]); });
  library.add("Binary.ToList(binary as binary)", [](const Call& call) {
    return Value::generated_list(call[0].bytes().size(),
                                 [binary = call[0]](std::size_t i) { return binary.bytes()[i] & 0xFF; });
  });
  library.add_passing_null("Binary.Length(binary as nullable binary)",
                           [](const Call& call) { return call[0].bytes().size(); });
  // A file stays a file, which its readers stream.
  library.add("Binary.Buffer(binary as nullable binary)", [](const Call& call) { return call[0]; });
  library.add("Binary.Combine(binaries as list)", [](const Call& call) {
    std::string bytes;
    for (const Value& part : call[0].list().items()) {
      if (bytes.size() + part.bytes().size() > kMaxBinaryBytes)
        fail(ErrorKind::Limit, "A binary value would be longer than {} MB.", kMaxBinaryBytes >> 20);
      bytes += part.bytes();
    }
    return Value::binary(std::move(bytes));
  });
  library.add_passing_null("Binary.Decompress(binary as nullable binary, compressionType as number)", decompress);
  library.add_passing_null("Text.FromBinary(binary as nullable binary, optional encoding as number)",
                           [](const Call& call) { return decode_text(call[0], call[1]); });
  library.add_passing_null(
      "Text.ToBinary(text as nullable text, optional encoding as number, optional includeByteOrderMark as logical)",
      encode_text);
  library.add("Lines.FromText(text as text, optional quoteStyle as number, optional includeLineSeparators as logical)",
              [](const Call& call) { return lines_of(call[0].text(), call[1], call[2]); });
  library.add(
      "Lines.FromBinary(binary as binary, optional quoteStyle as number, optional includeLineSeparators as logical, "
      "optional encoding as number)",
      [](const Call& call) { return lines_of(decode_text(call[0], call[3]), call[1], call[2]); });
  static constexpr auto kConstants =
      std::to_array<std::pair<std::string_view, int>>({{"BinaryEncoding.Base64", 0},
                                                       {"BinaryEncoding.Hex", 1},
                                                       {"Compression.None", -1},
                                                       {"Compression.GZip", kGZip},
                                                       {"Compression.Deflate", 1},
                                                       {"TextEncoding.Utf8", 65001},
                                                       {"TextEncoding.Utf16", 1200},
                                                       {"TextEncoding.Unicode", 1200},
                                                       {"TextEncoding.BigEndianUnicode", 1201},
                                                       {"TextEncoding.Windows", 1252},
                                                       {"TextEncoding.Ascii", 20127}});
  for (const auto& [name, number] : kConstants) library.add_constant(name, number);
}

}  // namespace ck::m
