#include "store/file.h"

#include "base/error.h"

namespace ck::store {

std::string Folder::path_of(std::uint64_t number, std::string_view extension) const {
  return format("{}/{:08}.{}", path, number, extension);
}

std::shared_ptr<File> Folder::file(std::uint64_t number, std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  auto found = held_[number].lock();
  if (!found) held_[number] = found = std::make_shared<File>(shared_from_this(), number, size);
  return found;
}

void Folder::detach() {
  std::vector<std::shared_ptr<File>> files;
  {
    const std::scoped_lock lock(mutex_);
    detached_ = true;
    for (const auto& [number, held] : held_) files.push_back(held.lock());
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

File::~File() {
  reader_.reset();
  const std::scoped_lock lock(folder_->mutex_);
  folder_->held_.erase(number_);
  if (uses == 0 && !folder_->detached_) folder_->try_remove(path());
}

const BlockReader& File::reader() const {
  if (!open_.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(opening_);
    if (!reader_) reader_ = std::make_unique<BlockReader>(folder_->file_system, path());
    reader_->expect_size(size_);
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
  file_->size_ = blocks_.finish();
  return std::move(file_);
}

}  // namespace ck::store
