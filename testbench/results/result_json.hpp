#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "testbench/results/result.hpp"

namespace hcasim {

using Json = nlohmann::ordered_json;

/// The version of the JSON that `--json` prints. Fields may be added without changing it.
inline constexpr int json_schema = 1;

/// A result as `--json` shows it. Reading it back gives exactly the same numbers.
Json result_to_json(const RunResult& result);
RunResult result_from_json(const Json& json);
Json safety_to_json(const Safety& safety);
Safety safety_from_json(const Json& json);

/// A result as text, for callers that would rather not include the JSON library.
std::string serialize_result(const RunResult& result);
RunResult parse_result(std::string_view text);

/// With bytes that are not UTF-8, as file names may have, replaced. An indent of -1 gives one line.
std::string json_text(const Json& json, int indent = 2);
/// What `--json` prints: the schema and the program's version, then `members`.
std::string json_document(const Json& members);

}  // namespace hcasim
