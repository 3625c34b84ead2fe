#include "testbench/audit/audit.hpp"

#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

struct Audited {
  void grant(std::uint32_t id, std::uint32_t key, std::uint64_t bytes) {
    probe.grant({GrantId{id}, {key}, bytes, Access::remote_write, {}});
  }
  void share(std::uint64_t io, std::uint32_t key, Extent pages) { probe.share(IoId{io}, {key}, {&pages, 1}); }
  void touch(std::uint32_t key, Extent range) { probe.touch({{key}, {&range, 1}, true, true, {}}); }

  Probe probe;
  Audit audit{probe};
};

}  // namespace

TEST_CASE("an I/O lingers from its return until the last of its keys is revoked") {
  Audited a;
  a.grant(1, 101, 4096);
  a.grant(2, 102, 4096);
  a.share(1, 101, {{0x1000}, 4000});
  a.share(1, 102, {{0x5000}, 4000});
  a.probe.returned(IoId{1}, Time::from_us(10));
  a.probe.revoke(GrantId{2}, {102}, Time::from_us(20));
  a.grant(1, 201, 4096);
  a.share(2, 201, {{0x9000}, 4096});
  a.probe.returned(IoId{2}, Time::from_us(30));
  a.probe.revoke(GrantId{1}, {101}, Time::from_us(50));

  const Safety safety = a.audit.findings(Time::from_us(130));
  CHECK(safety.excess_bytes_max == 192);
  CHECK(safety.linger_us_max == 100);
  CHECK(safety.linger_us_mean == (40 + 100) / 2.0);
  CHECK(safety.writable);
}

TEST_CASE("a touch is wrong outside the shared pages or after the return, and a violation after revocation") {
  Audited a;
  a.grant(1, 101, 8192);
  a.share(1, 101, {{0x1000}, 4096});
  a.touch(101, {{0x1800}, 2048});
  CHECK(a.audit.findings({}).wrong_page_accesses == 0);
  a.touch(101, {{0x1800}, 2049});
  a.probe.returned(IoId{1}, {});
  a.touch(101, {{0x1000}, 1});
  CHECK(a.audit.findings({}).wrong_page_accesses == 2);
  CHECK(a.audit.findings({}).violations == 0);
  a.probe.revoke(GrantId{1}, {101}, {});
  a.touch(101, {{0x1000}, 1});
  CHECK(a.audit.findings({}).violations == 1);
}

}  // namespace hcasim
