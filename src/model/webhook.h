#pragma once

#include <string>
#include <string_view>

namespace ck::model {

/// The annotation of a database that says whom to tell of trouble. Its URL is guarded as a password is.
inline constexpr std::string_view kWebhook = "Cubekiln.Webhook";

/// The scheme, host and port, with the mask for the rest. Most services put their key in the path.
std::string webhook_url_to_show(std::string_view url);
/// Likewise for the annotation's whole value.
std::string webhook_to_show(std::string_view value);

}  // namespace ck::model
