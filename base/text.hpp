#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

/// User text made fit for a message: in quotes, shortened, with control characters escaped.
std::string quote(std::string_view text);

/// What to say about a name that is not among `known`: a near one, those that contain it, all of them if they
/// are few, or else where they are listed.
std::string unknown_name(std::string_view kind, std::string_view name, std::span<const std::string> known,
                         std::string_view where_listed = {});

}  // namespace hcasim
