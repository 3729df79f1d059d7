#pragma once

// Copies of XMLA requests and responses, for finding out why a client misbehaves.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "engine/request.h"

namespace ck::http {

/// Names the folder for a server whose options name none.
inline constexpr const char* kRecordVariable = "CUBEKILN_RECORD";
/// The files of one exchange differ only in these endings. A response has its name once it is whole.
inline constexpr std::string_view kRequestEnding = "-request.xml";
inline constexpr std::string_view kResponseEnding = "-response.xml";

/// Safe for any number of threads.
class Recorder {
 public:
  /// A file that cannot be written fails no request.
  using FailureListener = std::function<void(std::string_view)>;

  /// With no folder, nothing is recorded. Fails if the folder cannot be made.
  Recorder(std::string folder, FailureListener on_failure);

  const std::string& folder() const { return folder_; }

  /// One request and its response. The recorder outlives it.
  class Exchange {
   public:
    explicit Exchange(const Recorder& recorder);

    /// Leaves out all that could be a password.
    void add_request(const engine::Request& request);
    /// The next piece, as it is sent, but for a new token's secret.
    void add_response(std::string_view bytes);
    void finish();

   private:
    /// After a failure, the rest of the exchange is left out.
    void attempt(const std::function<void()>& write);

    const Recorder& recorder_;
    std::string stem_;  ///< Of the files' paths. Empty if nothing is to be written.
    std::optional<Descriptor> response_;
  };

 private:
  std::string folder_;
  FailureListener on_failure_;
};

}  // namespace ck::http
