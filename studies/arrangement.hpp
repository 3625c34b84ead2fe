#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "testbench/runner/job.hpp"

// Which nodes a job will have and how they share its workload, known before it is simulated.

namespace hcasim {

/// As its result will have them. Throws InputError if there would be too many.
std::vector<std::string> node_names(const Job& job);
/// Whether it replays an MPI trace whose ranks wait for each other. If not, it has clients and a server.
bool ranks_talk(const Job& job);

std::uint64_t client_count(const Config& config);
/// How many times a trace is replayed: once by each client, or once by all of them together.
std::uint64_t trace_copies(const Config& config);
/// How far a trace must be read for the warm-up and `workload.ios`, which are totals of all clients.
std::uint64_t trace_ios_needed(const Config& config);
/// Of all clients together, without the warm-up.
std::uint64_t measured_ios(const Job& job);

/// What sets the server apart from the one that the preset gives, in clauses: "server on arbel". Throws
/// InputError.
std::vector<std::string> server_differences(const Config& config);

}  // namespace hcasim
