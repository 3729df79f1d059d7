#pragma once

#include "store/file_system.h"

namespace ck::test {

/// For tests that never lose power, and so need not wait for the disk. The store's own tests cover syncing.
class UnsyncedFiles : public store::FileSystem {
 public:
  std::unique_ptr<Output> create(const std::string& path) override { return local_.create(path); }
  std::unique_ptr<Contents> read(const std::string& path) override { return local_.read(path); }
  void sync(const std::string& /*path*/) override {}
  void rename(const std::string& from, const std::string& to) override { local_.rename(from, to); }
  void remove(const std::string& path) override { local_.remove(path); }
  void make_folder(const std::string& path) override { local_.make_folder(path); }
  std::vector<std::string> list(const std::string& folder) override { return local_.list(folder); }
  std::unique_ptr<Lock> try_lock(const std::string& path) override { return local_.try_lock(path); }

 private:
  store::FileSystem& local_ = store::local_file_system();
};

}  // namespace ck::test
