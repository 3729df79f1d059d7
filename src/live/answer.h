#pragma once

#include "live/question.h"
#include "scan/remote.h"

namespace ck::live {

/// The groups of all the questions, which differ only in their rows, and of which there is at least one. With `open`,
/// as `scan::scan_with_codes` leaves them.
scan::Result answer(std::span<const Question> questions, bool open, const Conversation& conversation);

/// Their rows one by one, read as they are wanted.
scan::Remote::Cursor fetch(std::vector<Question> questions, std::shared_ptr<const Conversation> conversation);

}  // namespace ck::live
