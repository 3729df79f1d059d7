#include "store/file.h"

#include "base/error.h"

namespace ck::store {

std::string Folder::path_of(std::uint64_t number, std::string_view extension) const {
  return format("{}/{:08}.{}", path, number, extension);
}

std::shared_ptr<File> Folder::file(std::uint64_t number, std::uint64_t size) {
  std::shared_ptr<Space> space;  // Letting go of it takes the lock.
  const std::scoped_lock lock(mutex_);
  // The number may by now be that of another store's file.
  if (detached_) fail(ErrorKind::NotFound, "The store in '{}' is no longer there.", path);
  Held& held = held_[number];
  auto found = held.file.lock();
  if (found) return found;
  space = held.space.lock();
  if (!space) held.space = space = std::make_shared<Space>(shared_from_this(), number, size);
  held.file = found = std::make_shared<File>(space);
  return found;
}

void Folder::detach() {
  std::vector<std::shared_ptr<File>> files;
  {
    const std::scoped_lock lock(mutex_);
    detached_ = true;
    for (const auto& [number, held] : held_) files.push_back(held.file.lock());
  }
  for (const auto& held : files) {
    try {
      if (held) held->reader();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a damaged file must not stop its own deletion.
    }
  }
}

void Folder::try_remove(const std::string& file_path) const noexcept {
  try {
    file_system.remove(file_path);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): see the declaration.
  }
}

Space::~Space() {
  const std::scoped_lock lock(folder->mutex_);
  folder->held_.erase(number);
  if (uses == 0 && !folder->detached_) folder->try_remove(folder->path_of(number, "data"));
}

const BlockReader& File::reader() const {
  if (!open_.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(opening_);
    if (!reader_) reader_ = std::make_unique<BlockReader>(space_->folder->file_system, path());
    reader_->expect_size(size());
    open_.store(true, std::memory_order_release);
  }
  return *reader_;
}

Bytes File::block(std::size_t block_number) const {
  try {
    return reader().block(block_number);
  } catch (const Error& error) {
    fail(error.kind(), "{} ProcessFull of the database replaces this file.", error.what());
  }
}

FileWriter::FileWriter(Folder& folder)
    : file_(folder.file(folder.next_file++, 0)), blocks_(folder.file_system.create(file_->path())) {}

std::shared_ptr<const File> FileWriter::finish() {
  file_->space()->size = blocks_.finish();
  return std::move(file_);
}

}  // namespace ck::store
