#include "host_driver/verbs/fmr.hpp"
#include "host_driver/verbs/on_demand.hpp"
#include "tests/host_driver/bench.hpp"

namespace hcasim::test {
namespace {

void in_user_space(const Names& settings, const std::function<void(Bench&, AddressSpace&)>& body) {
  on_bench({.settings = settings, .user_space = true}, [&](Bench& bench) { body(bench, bench.process()); });
}

Data bytes_at(AddressSpace& process, VirtualAddress address, std::size_t length) {
  Data data(length);
  SIM_EQUAL(process.read(address, data), Errno::ok);
  return data;
}

std::size_t extent_count(AddressSpace& process, std::uint64_t length) {
  const VirtualAddress address = *process.map(length);
  process.touch(address, length);
  std::vector<Extent> extents;
  process.frames_of(address, length, extents);
  return extents.size();
}

}  // namespace

TEST_CASE("pages appear on first touch, at the cost of a fault each") {
  in_user_space({"os.page_fault=2us", "host.syscall=1us", "os.map_call=3us"},
                [](Bench& bench, AddressSpace& process) {
                  const Time start = bench.platform().now();
                  const VirtualAddress address = *process.map(1024 * gib);
                  SIM_EQUAL(bench.platform().now() - start, Time::from_us(4));
                  SIM_EQUAL(bench.driver().frames().process_frames(), 0U);
                  process.write(address + 500 * gib - 1, filled(2, 1));
                  SIM_EQUAL(bench.platform().now() - start, Time::from_us(8));
                  SIM_CHECK(bytes_at(process, address + 500 * gib - 1, 2) == filled(2, 1));
                  SIM_EQUAL(bench.counted(Counter::page_faults), 2U);
                  SIM_EQUAL(process.touch(address, 1024 * gib), Errno::enomem);
                  SIM_EQUAL(process.unmap(address - gib, 2048 * gib), Errno::ok);
                  SIM_EQUAL(bench.driver().frames().process_frames(), 0U);
                  SIM_EQUAL(process.touch(address, 1), Errno::efault);
                  SIM_EQUAL(*process.map(page_size), address);
                  SIM_EQUAL(process.map(0).error(), Errno::einval);
                  SIM_EQUAL(process.map(page_size, VirtualAddress{~std::uint64_t{0}}).error(), Errno::einval);
                });
}

TEST_CASE("discard and a new mapping read as zero, while mremap keeps the data") {
  in_user_space({}, [](Bench&, AddressSpace& process) {
    const VirtualAddress address = *process.map(2 * page_size);
    process.write(address, filled(2 * page_size, 1));
    process.discard(address, page_size);
    SIM_CHECK(bytes_at(process, address + page_size - 1, 2) == Data{std::byte{0}, std::byte{1}});

    SIM_EQUAL(*process.remap(address, 2 * page_size, 3 * page_size), address);
    SIM_CHECK(process.map(page_size, address + 3 * page_size));
    const VirtualAddress moved = *process.remap(address, 3 * page_size, 4 * page_size);
    SIM_CHECK(moved != address && !process.is_mapped(address, 1));
    SIM_CHECK(bytes_at(process, moved + page_size, 4) == filled(4, 1));
    SIM_EQUAL(*process.map(page_size, moved + page_size), moved + page_size);
    SIM_CHECK(bytes_at(process, moved + page_size, 4) == filled(4, 0));
    SIM_EQUAL(process.remap(address, page_size, page_size).error(), Errno::efault);
  });
}

TEST_CASE("the heap grows and shrinks, and ensure_mapped fills only holes") {
  in_user_space({}, [](Bench&, AddressSpace& process) {
    const VirtualAddress heap = AddressSpace::heap_start;
    SIM_EQUAL(process.set_break(heap + 2 * page_size), Errno::ok);
    process.write(heap, filled(2 * page_size, 3));
    process.set_break(heap + 1);
    SIM_CHECK(!process.is_mapped(heap + page_size, 1));
    process.ensure_mapped(heap, 3 * page_size);
    SIM_CHECK(bytes_at(process, heap + page_size - 1, 2) == Data{std::byte{3}, std::byte{0}});
    SIM_EQUAL(process.set_break(heap + 2 * page_size), Errno::enomem);
  });
}

TEST_CASE("two threads that map the same page take turns, though an observer sleeps") {
  struct SlowObserver : MappingObserver {
    explicit SlowObserver(Platform& host) : platform(host) {}
    void on_change(MappingChange /*change*/, PageRange /*range*/) override {
      invariant(++changes < 10, "the threads keep undoing each other's work");
      platform.sleep_for(Time::from_us(20));
    }
    Platform& platform;
    int changes = 0;
  };
  in_user_space({}, [](Bench& bench, AddressSpace& process) {
    const VirtualAddress address = *process.map(page_size);
    SlowObserver observer(bench.platform());
    process.observe(observer);
    bench.in_parallel(2, [&](std::uint32_t thread) {
      if (thread == 0) {
        SIM_CHECK(process.map(page_size, address));
      } else {
        bench.platform().sleep_for(Time::from_us(10));
        process.ensure_mapped(address, page_size);
      }
    });
    // One unmap and one map; the second thread then finds no hole.
    SIM_EQUAL(observer.changes, 2);
    process.forget(observer);
  });
}

TEST_CASE("a pinned frame outlives its mapping") {
  in_user_space({}, [](Bench& bench, AddressSpace& process) {
    const VirtualAddress address = *process.map(page_size);
    process.write(address, filled(4, 1));
    const std::uint64_t calls = bench.counted(Counter::system_calls);
    MemoryRegion first;
    SIM_EQUAL(bench.commands_of([&] { first = *reg_mr(bench.pd(), address, 4, read_and_write); }),
              Names{"WRITE_MTT", "SW2HW_MPT"});
    MemoryRegion second = *reg_mr(bench.pd(), address, 4, read_and_write);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 4096);
    SIM_EQUAL(process.locked_bytes(), 8192U);
    first.deregister();
    SIM_EQUAL(bench.counted(Counter::system_calls) - calls, 3U);

    SIM_CHECK(process.map(page_size, address));
    process.write(address, filled(4, 2));
    SIM_CHECK(bench.peer_read(second.key(), address, 4) == filled(4, 1));
    SIM_EQUAL(bench.driver().frames().process_frames(), 2U);
    second.deregister();
    SIM_EQUAL(bench.driver().frames().process_frames(), 1U);
  });
}

TEST_CASE("the lock limit and a full MTT give ENOMEM with nothing left pinned") {
  const std::string limit = GENERATE("os.lock_limit=64KiB", "tpt.mtt_segments=32");
  in_user_space({limit}, [](Bench& bench, AddressSpace& process) {
    const VirtualAddress address = *process.map(mib);
    const auto try_size = [&](std::uint64_t bytes) {
      return reg_mr(bench.pd(), address, bytes, read_and_write);
    };
    SIM_EQUAL(try_size(512 * kib).error(), Errno::enomem);
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 0);
    std::vector<MemoryRegion> regions;
    for (auto region = try_size(64 * kib); region; region = try_size(64 * kib))
      regions.push_back(*std::move(region));
    SIM_EQUAL(process.locked_bytes(), regions.size() * 64 * kib);
    regions.clear();
    SIM_EQUAL(try_size(64 * kib).error(), Errno::ok);
  });
}

TEST_CASE("user space may not name physical memory, nor let the peer write what it may not") {
  in_user_space({}, [](Bench& bench, AddressSpace& process) {
    const VirtualAddress address = *process.map(page_size);
    SIM_EQUAL(get_dma_mr(bench.pd(), read_and_write).error(), Errno::eperm);
    SIM_EQUAL(Fmr::allocate(bench.pd(), {1, 1}).error(), Errno::eperm);
    SIM_EQUAL(reg_mr(bench.pd(), address, 1, Access::remote_write).error(), Errno::einval);
    SIM_EQUAL(reg_mr(bench.pd(), address, page_size + 1, read_and_write).error(), Errno::efault);
  });
}

TEST_CASE("fragmentation decides how many pieces a buffer has") {
  in_user_space({"os.fragmentation=0"},
                [](Bench&, AddressSpace& process) { SIM_EQUAL(extent_count(process, mib), 1U); });
  // A shuffle leaves about one pair of 512 frames together.
  in_user_space({"os.fragmentation=1"},
                [](Bench&, AddressSpace& process) { SIM_CHECK(extent_count(process, mib) > 250); });
}

TEST_CASE("a huge page is one fault, one pin and, if the driver merges pages, one MTT entry") {
  const bool merge = GENERATE(false, true);
  in_user_space(
      {"os.huge_pages=true", merge ? "driver.merge_user_pages=true" : "driver.merge_user_pages=false"},
      [&](Bench& bench, AddressSpace& process) {
        const Allocations before = bench.driver().allocations();
        const VirtualAddress address = *process.map(4 * mib);
        MemoryRegion region = *reg_mr(bench.pd(), address, 4 * mib, read_and_write);
        SIM_EQUAL(bench.counted(Counter::page_faults), 2U);
        SIM_EQUAL(bench.counted(Counter::pinned_pages), 2U);
        SIM_EQUAL(bench.driver().allocations().mtt_segments - before.mtt_segments, merge ? 1U : 128U);
        bench.peer_write(region.key(), address + 2 * mib - 4, pattern(8, 1));
        SIM_CHECK(bytes_at(process, address + 2 * mib - 4, 8) == pattern(8, 1));
        process.unmap(address, 4 * mib);
        region.deregister();
        SIM_EQUAL(bench.driver().frames().process_frames(), 0U);
      });
}

TEST_CASE("an on-demand region follows the process's pages without pinning them") {
  in_user_space({"adapter.odp=true"}, [](Bench& bench, AddressSpace& process) {
    OnDemandPager pager(bench.pd(), {});
    const VirtualAddress address = *process.map(3 * page_size);
    const Key key = *pager.register_region(address, 4 * page_size, read_and_write);
    SIM_EQUAL(bench.peer_write(key, address + page_size - 4, pattern(8, 1)), Syndrome::none);
    SIM_CHECK(bytes_at(process, address + page_size - 4, 8) == pattern(8, 1));
    SIM_EQUAL(bench.level(Gauge::pinned_bytes), 0);

    SIM_EQUAL(bench.commands_of([&] { process.discard(address + 2 * page_size, page_size); }), Names{});
    SIM_EQUAL(bench.commands_of([&] { process.discard(address, page_size); }),
              Names{"WRITE_MTT", "SYNC_TPT"});
    process.write(address, filled(4, 2));
    SIM_CHECK(bench.peer_read(key, address, 4) == filled(4, 2));
    SIM_EQUAL(bench.counted(Counter::odp_invalidations), 1U);
    SIM_EQUAL(bench.peer_write(key, address + 3 * page_size, filled(4, 1)), Syndrome::remote_access);
  });
}

}  // namespace hcasim::test
