#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "tests/bridges/record/recorded.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {
namespace {

#ifdef HCASIM_RECORDS_VERBS

TEST_CASE("record refuses bad usage before it starts the command") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& command) {
    const Finished finished = scratch.run(command);
    CHECK(finished.status == 2);
    CHECK_FALSE(scratch.exists("ran"));
    return finished.err;
  };
  CHECK(mentions(refusal("hcasim record -- touch ran"), "-o FILE"));
  CHECK(mentions(refusal("hcasim record -o t"), "a command"));
  CHECK(mentions(refusal("hcasim record -o absent/t -- touch ran"), "absent/t"));
  CHECK(mentions(refusal("hcasim record -o t -- ./absent"), "./absent: cannot run it"));
  CHECK(mentions(refusal("TMPDIR=absent hcasim record -o t -- touch ran"), "TMPDIR"));
  CHECK(mentions(refusal("mkdir bin; cp \"$(command -v hcasim)\" bin; bin/hcasim record -o t -- touch ran"),
                 "left out"));
}

TEST_CASE("record passes on streams and status, and keeps an old trace if there is nothing to record") {
  const Scratch scratch;
  scratch.write("app.trace", "old");
  const Finished finished =
      scratch.run("echo in | hcasim record -o app.trace -- sh -c 'cat; echo err >&2; exit 7'");
  CHECK(finished.status == 7);
  CHECK(finished.out == "in\n");
  CHECK(finished.err.starts_with("err\nhcasim record: app.trace was not written"));
  CHECK(scratch.read("app.trace") == "old");
}

TEST_CASE("the recorder brings no other library into a program") {
  const Finished finished = Scratch().run("hcasim record -o t -- cat /proc/self/maps");
  CHECK(mentions(finished.out, "libhcasim_record.so"));
  for (const char* library : {"libmpi", "libibverbs", "libstdc++", "libasan"})
    CHECK_FALSE(mentions(finished.out, library));
}

TEST_CASE("an installation whose path has a blank records") {
  const Recorded recorded("loopback_scenarios one_write",
                          fmt::format("mkdir -p 'a b/bin'; cp \"$(command -v hcasim)\" 'a b/bin'; cp -r '{}' "
                                      "'a b'; PATH=\"$PWD/a b/bin:$PATH\"",
                                      build_path("lib")));
  CHECK(recorded.calls() == "w3#1 wait#1 ");
}

TEST_CASE("a receive that a reset discarded is not taken for a later one with its ID") {
  const Recorded recorded("loopback_scenarios receive_after_reset");
  CHECK(recorded.calls() == "w100#1 r100 ");
  CHECK(recorded.ios_of(100).back().address == recorded.told("second"));
}

TEST_CASE("the completion of a bind ends the unsignalled requests before it") {
  CHECK(Recorded("loopback_scenarios signalled_bind").calls() == "w100#1 wait#1 ");
}

TEST_CASE("the extended verbs are recorded, but not a batch that was aborted") {
  CHECK(Recorded("loopback_scenarios extended").calls() == "w10#1 w20#1 r20#2 r20#3 wait#1 wait#2 wait#3 ");
}

TEST_CASE("verbs become registrations, binds, I/Os and waits") {
  const Recorded recorded("loopback_scenarios verbs");
  // The refused write and the unused receive are absent. One completion ends two requests.
  CHECK(recorded.calls() ==
        "reg1048576#1 bind65536#2 w20000#4 r30000#5 wait#4 wait#5 w150#6 r100 r50 wait#6 bind0#2 dereg#1 ");
  const VirtualAddress buffer = recorded.told("buffer");
  const Event reg = recorded.of_kind(EventKind::reg).at(0);
  CHECK(reg.address == buffer);
  CHECK(reg.rights == (Access::local_write | Access::bind));
  CHECK(reg.duration > Time{});
  const Event bind = recorded.of_kind(EventKind::bind).at(0);
  CHECK(bind.region == reg.tag);
  CHECK(bind.rights == Access::remote_read);
  CHECK(recorded.ios_of(50).at(0).address == buffer + 2 * page_size);
  CHECK(std::filesystem::is_empty(recorded.scratch.path("tmp")));
}

TEST_CASE("changes of the address space are recorded, unless they fail or keep the pages") {
  const Recorded recorded("loopback_scenarios mappings");
  const VirtualAddress first = recorded.told("first");
  const VirtualAddress second = recorded.told("second");
  CHECK(recorded.covering(EventKind::map, first).at(0).size == 3 * page_size);
  REQUIRE(recorded.of_kind(EventKind::discard).size() == 1);
  CHECK(recorded.covering(EventKind::discard, first).at(0).size == page_size);
  const Event remap = recorded.covering(EventKind::remap, first).at(0);
  CHECK(remap.new_address == second);
  CHECK(remap.new_size == 5 * page_size);
  REQUIRE(recorded.of_kind(EventKind::unmap).size() == 1);
  CHECK(recorded.covering(EventKind::unmap, second).at(0).size == 5 * page_size);
}

TEST_CASE("memory that free and realloc give back to the kernel is recorded") {
  const Recorded recorded("loopback_scenarios heap");
  // The block's header takes one more page.
  CHECK(recorded.covering(EventKind::map, recorded.told("small")).at(0).size == mib + page_size);
  const Event remap = recorded.covering(EventKind::remap, recorded.told("small")).at(0);
  CHECK(remap.new_address == recorded.told("large").page_start());
  CHECK(recorded.covering(EventKind::unmap, recorded.told("large")).at(0).size == 8 * mib + page_size);

  const std::vector<Event> ends = recorded.of_kind(EventKind::brk);
  const VirtualAddress top = recorded.told("main");
  CHECK(std::any_of(ends.begin(), ends.end(), [&](const Event& end) { return *end.address > top; }));
  CHECK(*ends.back().address < top);
  CHECK_FALSE(recorded.covering(EventKind::discard, recorded.told("thread")).empty());
  CHECK(recorded.covering(EventKind::unmap, recorded.told("second_heap")).size() == 1);
}

TEST_CASE("threads share their process's stream, and fork and exec each begin another") {
  const Recorded recorded("loopback_scenarios threads_and_children");
  CHECK(recorded.finished.status == 0);
  for (const std::uint64_t size : {10, 11, 12, 13}) CHECK(recorded.ios_of(size).size() == 5000);
  CHECK(recorded.where([](const Event& event) { return event.kind == EventKind::io && event.stream == 0; })
            .size() == 20002);
  CHECK(recorded.of_kind(EventKind::wait).size() == 20006);
  CHECK(recorded.calls(1) == "w2#1 wait#1 w2#2 wait#2 w2#3 wait#3 ");
  CHECK(recorded.calls(2) == "w3#1 wait#1 ");
}

TEST_CASE("a killed program keeps all that it did, and record dies by the same signal") {
  const Recorded recorded("loopback_scenarios killed; echo $?");
  CHECK(recorded.finished.out == fmt::format("{}\n", 128 + SIGKILL));
  CHECK(recorded.ios_of(5).size() == 3000);
}

TEST_CASE("a signal to record goes to the program") {
  const Recorded recorded(
      "loopback_scenarios until_stopped > pipe & read ready < pipe; kill -TERM $!; wait $!; echo $?",
      "mkfifo pipe;");
  CHECK(recorded.finished.out == fmt::format("{}\n", 128 + SIGTERM));
  CHECK(recorded.ios_of(5).size() == 1);
}

TEST_CASE("a log that cannot grow leaves the program running, and the trace says that it is incomplete") {
  const Recorded recorded("sh -c 'ulimit -f 200; exec loopback_scenarios time_work'");
  CHECK(recorded.finished.status == 0);
  CHECK(mentions(recorded.finished.err, "INCOMPLETE"));
  CHECK(mentions(recorded.scratch.read("app.trace"), "note INCOMPLETE"));
  CHECK_FALSE(recorded.ios_of(1).empty());
}

TEST_CASE("without room for any log, or for the trace, record fails and keeps the older trace") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"ulimit -f 8; hcasim record -o app.trace -- loopback_scenarios one_write", "no room for the logs"},
      {"ulimit -Sf 8; hcasim record -o app.trace -- sh -c 'ulimit -Sf unlimited; exec loopback_scenarios "
       "threads_and_children'",
       "app.trace: cannot write: File too large"},
  }));
  const Scratch scratch;
  scratch.write("app.trace", "older");
  const Finished finished = scratch.run("mkdir tmp; export TMPDIR=$PWD/tmp; " + command);
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, ContainsSubstring(message));
  CHECK(scratch.read("app.trace") == "older");
  CHECK(std::filesystem::is_empty(scratch.path("tmp")));
}

TEST_CASE("a process that had no room for its log marks the others' trace as incomplete") {
  const Recorded recorded(
      "sh -c 'loopback_scenarios one_write; ulimit -f 8; exec loopback_scenarios one_write'");
  CHECK(recorded.calls() == "w3#1 wait#1 ");
  CHECK(mentions(recorded.scratch.read("app.trace"), "note INCOMPLETE"));
}

#ifdef HCASIM_HAS_EXEC
TEST_CASE("a verbs program is recorded on the simulated adapters, inside or outside exec") {
  // The server takes any free port, which is then looked up by its socket. Newer versions listen on IPv6.
  const Scratch scripts;
  const std::string pair = "sh " + scripts.write("pair.sh", R"sh(
    ibv_rc_pingpong -n 10 -s 16384 -d mthca0 -p 0 &
    until [ -n "$port" ]; do
      sleep 0.02; kill -0 $! || exit 1
      port=$(ls -l /proc/$!/fd | sed -n 's/.*socket:.//p' | tr -d ']' | grep -hwFf - /proc/net/tcp* |
             awk '$4 == "0A" { sub(/.*:/, "", $2); print $2 }')
    done
    ibv_rc_pingpong -n 10 -s 16384 -d mthca1 -p 0x$port 127.0.0.1 && wait $!)sh");
  const std::string exec = "timeout 60 hcasim exec -- ";
  const bool inside = GENERATE(true, false);
  const Recorded recorded(inside ? pair : exec + pair, inside ? exec : "");
  CHECK(recorded.finished.status == 0);
  CHECK(recorded.ios_of(16 * kib).size() == 4 * 10);
  CHECK(recorded.of_kind(EventKind::wait).size() == 2 * 10);
  CHECK(recorded.of_kind(EventKind::dereg).size() == 2);
  CHECK(recorded.replay("--mode as_recorded")["counters"]["fallbacks"] == 0);
}
#endif

#endif

}  // namespace
}  // namespace hcasim::test
