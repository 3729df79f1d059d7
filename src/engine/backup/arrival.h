#pragma once

#include <functional>

#include "engine/backup/image.h"
#include "engine/backup/run.h"

namespace ck::engine::backup {

/// A database that a restore or a synchronization brings.
struct Arrival {
  Manifest manifest;
  bool has_secrets = false;
  /// Gives a file of the transaction's store for each in the manifest, all verified.
  std::function<Files(const Manifest&, store::Transaction&)> receive;
};

/// Puts it where the command says, in the place of any database that is there.
void install(const Work& work, const Arrival& arrival);

/// Takes out of a definition what `security` leaves behind, and puts in that of `today`, which may be null. Returns
/// warnings.
std::vector<std::string> apply_security(Security security, Definition& definition, const Definition* today);

}  // namespace ck::engine::backup
