#include "base/collation.h"

#include <unicode/coll.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace ck {
namespace {

struct Language {
  std::string_view name;
  std::string_view locale;
};

constexpr auto kLanguages = std::to_array<Language>({
    {"latin1_general", "en"},
    {"sql_latin1_general", "en"},
    {"albanian", "sq"},
    {"arabic", "ar"},
    {"chinese_hong_kong_stroke", "zh@collation=stroke"},
    {"chinese_prc_stroke", "zh@collation=stroke"},
    {"chinese_prc", "zh"},
    {"chinese_simplified_pinyin", "zh"},
    {"chinese_taiwan_bopomofo", "zh@collation=zhuyin"},
    {"chinese_taiwan_stroke", "zh@collation=stroke"},
    {"croatian", "hr"},
    {"cyrillic_general", "ru"},
    {"czech", "cs"},
    {"danish_norwegian", "da"},
    {"danish_greenlandic", "da"},
    {"estonian", "et"},
    {"finnish_swedish", "sv"},
    {"french", "fr_CA"},
    {"german_phonebook", "de@collation=phonebook"},
    {"greek", "el"},
    {"hebrew", "he"},
    {"hungarian", "hu"},
    {"icelandic", "is"},
    {"indic_general", "hi"},
    {"japanese", "ja"},
    {"kazakh", "kk"},
    {"korean", "ko"},
    {"latvian", "lv"},
    {"lithuanian", "lt"},
    {"macedonian", "mk"},
    {"modern_spanish", "es"},
    {"norwegian", "nb"},
    {"persian", "fa"},
    {"polish", "pl"},
    {"romanian", "ro"},
    {"serbian_cyrillic", "sr"},
    {"serbian_latin", "sr_Latn"},
    {"slovak", "sk"},
    {"slovenian", "sl"},
    {"thai", "th"},
    {"traditional_spanish", "es@collation=traditional"},
    {"turkish", "tr"},
    {"ukrainian", "uk"},
    {"vietnamese", "vi"},
});

void require(UErrorCode status) { check(U_SUCCESS(status) != 0, "ICU can compare text"); }

icu::UnicodeString to_unicode(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
}

const icu::Collator& collator(std::string_view locale) {
  thread_local std::map<std::string_view, std::unique_ptr<icu::Collator>> collators;
  auto& found = collators[locale];
  if (!found) {
    UErrorCode status = U_ZERO_ERROR;
    found.reset(icu::Collator::createInstance(icu::Locale(std::string(locale).c_str()), status));
    require(status);
  }
  return *found;
}

/// Calls `visit` with each eight bytes of the text and their place. Some come twice, and a shorter text comes byte by
/// byte.
template <typename Visit>
void for_each_word(std::string_view text, Visit visit) {
  constexpr std::size_t kSize = sizeof(std::uint64_t);
  std::uint64_t word = 0;
  for (std::size_t next = 0; next < text.size(); next += text.size() < kSize ? 1 : kSize) {
    if (text.size() < kSize) {
      visit(static_cast<std::uint8_t>(text[next]), next);
    } else {
      const std::size_t place = std::min(next, text.size() - kSize);
      std::memcpy(&word, text.data() + place, kSize);
      visit(word, place);
    }
  }
}

constexpr std::uint64_t kEachByte = 0x0101'0101'0101'0101;

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for_each_word(text, [&](std::uint64_t word, std::size_t) { bits |= word; });
  return (bits & 0x80 * kEachByte) == 0;
}

/// Of ASCII. A byte's highest bit tells whether adding to it has passed a limit.
void write_lower(std::string_view text, char* out) {
  for_each_word(text, [&]<typename Word>(Word word, std::size_t place) {
    const std::uint64_t capitals = (word + (0x80 - 'A') * kEachByte) & ~(word + (0x7F - 'Z') * kEachByte);
    word |= (capitals & 0x80 * kEachByte) >> 2;
    std::memcpy(out + place, &word, sizeof word);
  });
}

bool is_width_variant(UChar32 c) { return c == 0x3000 || (c >= 0xFF01 && c <= 0xFFEE); }
bool is_katakana(UChar32 c) { return c >= 0x30A1 && c <= 0x30F6; }
bool is_accent(UChar32 c) { return c >= 0x0300 && c <= 0x036F; }

}  // namespace

Collation Collation::named(std::string_view name) {
  const std::string lower = ascii_lower(trim(name)) + "_";
  const auto has = [&](std::string_view flag) { return lower.contains(format("_{}_", flag)); };
  const auto* language = std::ranges::find_if(kLanguages, [&](const Language& l) { return lower.starts_with(l.name); });
  Collation collation;
  collation.binary_ = has("bin") || has("bin2");
  if (!collation.binary_ && language == kLanguages.end()) {
    fail(ErrorKind::Unsupported, "The collation '{}' is not known. Use a name such as Latin1_General_CI_AS.", name);
  }
  if (!collation.binary_) collation.locale_ = language->locale;
  collation.case_sensitive_ = collation.binary_ || has("cs");
  collation.accent_sensitive_ = !has("ai");
  collation.kana_sensitive_ = has("ks");
  collation.width_sensitive_ = has("ws");
  return collation;
}

void Collation::fold(std::string_view text, std::string& out) const {
  const bool dotless_i = locale_ == "tr";
  if (binary_ || (!dotless_i && is_ascii(text))) {
    const std::size_t start = out.size();
    out += text;
    if (!case_sensitive_) write_lower(text, out.data() + start);
    return;
  }
  UErrorCode status = U_ZERO_ERROR;
  const auto* canonical = icu::Normalizer2::getNFDInstance(status);
  const auto* compatible = icu::Normalizer2::getNFKDInstance(status);
  require(status);
  icu::UnicodeString input = to_unicode(text);
  if (!case_sensitive_) input.foldCase(dotless_i ? U_FOLD_CASE_EXCLUDE_SPECIAL_I : U_FOLD_CASE_DEFAULT);
  input = canonical->normalize(input, status);
  require(status);
  icu::UnicodeString folded;
  icu::UnicodeString plain;
  for (std::int32_t i = 0; i < input.length(); i = input.moveIndex32(i, 1)) {
    UChar32 c = input.char32At(i);
    if (!width_sensitive_ && is_width_variant(c) && compatible->getDecomposition(c, plain) != 0) c = plain.char32At(0);
    if (!kana_sensitive_ && is_katakana(c)) c -= 0x60;
    if (accent_sensitive_ || !is_accent(c)) folded += c;
  }
  folded.toUTF8String(out);
}

std::string Collation::fold(std::string_view text) const {
  std::string folded;
  fold(text, folded);
  return folded;
}

// Order comes from ICU, applied to the folded text; the folded bytes break its ties. So it agrees with equality.
std::string Collation::sort_key(std::string_view text) const {
  std::string folded = fold(text);
  if (binary_) return folded;
  const icu::UnicodeString unicode = to_unicode(folded);
  std::string key(folded.size() * 2 + 16, '\0');
  for (;;) {
    const auto room = static_cast<std::int32_t>(key.size());
    const std::int32_t needed =
        collator(locale_).getSortKey(unicode, reinterpret_cast<std::uint8_t*>(key.data()), room);
    key.resize(needed);
    if (needed <= room) return key + folded;
  }
}

int Collation::compare(std::string_view left, std::string_view right) const {
  const std::string a = fold(left);
  const std::string b = fold(right);
  if (binary_ || a == b) return a.compare(b);
  UErrorCode status = U_ZERO_ERROR;
  const int order = collator(locale_).compareUTF8(a, b, status);
  require(status);
  return order != 0 ? order : a.compare(b);
}

bool Collation::equal(std::string_view left, std::string_view right) const {
  return left == right || fold(left) == fold(right);
}

std::string Collation::description() const {
  if (binary_) return "binary";
  return format("{}_{}_{}{}{}", locale_, case_sensitive_ ? "CS" : "CI", accent_sensitive_ ? "AS" : "AI",
                kana_sensitive_ ? "_KS" : "", width_sensitive_ ? "_WS" : "");
}

}  // namespace ck
