#pragma once

#include <string_view>

#include "model/star.h"

namespace ck::star {

inline std::string_view trimmed(std::string_view text, Trimming trimming) {
  if (trimming == Trimming::Left || trimming == Trimming::Both) {
    while (text.starts_with(' ')) text.remove_prefix(1);
  }
  if (trimming == Trimming::Right || trimming == Trimming::Both) {
    while (text.ends_with(' ')) text.remove_suffix(1);
  }
  return text;
}

}  // namespace ck::star
