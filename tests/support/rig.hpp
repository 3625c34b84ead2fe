#pragma once

#include <functional>
#include <source_location>
#include <string>
#include <vector>

#include "testbench/cluster/cluster.hpp"
#include "testbench/configure.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {

/// An adapter's config, with "KEY=VALUE" overrides.
Config config_of(const std::string& adapter, const std::vector<std::string>& overrides = {},
                 const std::string& workload = "nfs");

/// Runs `director` on a pair of nodes that move payload, in a child process. Check things there with
/// SIM_CHECK and SIM_EQUAL, from any thread; the parent asserts each of them. An exception or a deadlock
/// fails the test.
void on_nodes(const Config& config, const std::function<void(Cluster&)>& director);

/// The same, without asserting: for property tests. Returns the checks that failed.
std::vector<std::string> failures_on_nodes(const Config& config,
                                           const std::function<void(Cluster&)>& director);

/// As `on_nodes`, with that many nodes that are alike.
void on_cluster(const Config& config, std::uint32_t nodes, const std::function<void(Cluster&)>& director);

/// Runs `body` in a child process, where it may build SystemC modules and start the kernel. It checks things
/// with SIM_CHECK and SIM_EQUAL.
void in_child(const std::function<void()>& body);

void note_check(bool passed, const std::string& text,
                std::source_location where = std::source_location::current());

void note_equality(const auto& actual, const auto& expected, const char* text,
                   std::source_location where = std::source_location::current()) {
  const bool equal = actual == expected;
  note_check(equal,
             equal ? text
                   : std::string(text) + ": " + Catch::Detail::stringify(actual) + " is not " +
                         Catch::Detail::stringify(expected),
             where);
}

}  // namespace hcasim::test

#define SIM_CHECK(...) ::hcasim::test::note_check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__)
#define SIM_EQUAL(actual, ...) \
  ::hcasim::test::note_equality((actual), (__VA_ARGS__), #actual " == " #__VA_ARGS__)
