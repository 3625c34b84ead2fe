#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

/// Pages of the page cache, which the all-memory key names and nothing has mapped.
Extent unmapped_pages(const WiredEnd& end, std::uint64_t pages) {
  return {end.node.platform.memory_map().kernel_buffers().address, pages * page_size};
}

/// Has `a` write that byte to all of `memory`, and returns whether its last byte arrived.
bool write_lands(WiredEnd& a, WiredEnd& b, Extent memory, int value) {
  const auto length = static_cast<std::uint32_t>(memory.length);
  a.fill(0, length, value);
  SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, {b.region.key(), {memory.address.value}, length}), Syndrome::none);
  std::byte last{};
  b.node.platform.load(memory.end() - 1, {&last, 1});
  return last == static_cast<std::byte>(value);
}

}  // namespace

TEST_CASE("under an IOMMU the all-memory key reaches a page only while it is mapped") {
  on_wired("arbel", {"iommu.mode=strict"}, [&](WiredEnd& a, WiredEnd& b) {
    const Extent page = unmapped_pages(b, 1);
    SIM_CHECK(!write_lands(a, b, page, 1));
    b.on([&] { b.driver->dma().map({&page, 1}); });
    SIM_CHECK(write_lands(a, b, page, 2));
    b.on([&] { b.driver->dma().unmap({&page, 1}); });
    SIM_CHECK(!write_lands(a, b, page, 3));
    SIM_EQUAL(b.node.probe.counted(Counter::iommu_faults), 2U);
  });
}

TEST_CASE("a deferred unmap leaves a page within reach until its batch is full or its time is up") {
  const bool fills_batch = GENERATE(false, true);
  on_wired("arbel", {"iommu.mode=deferred", "iommu.batch=2"}, [&](WiredEnd& a, WiredEnd& b) {
    const Extent page = unmapped_pages(b, 1);
    b.on([&] { b.driver->dma().map({&page, 1}); });
    SIM_CHECK(write_lands(a, b, page, 1));
    b.on([&] { b.driver->dma().unmap({&page, 1}); });
    Cluster::pass(us(9000));
    SIM_CHECK(write_lands(a, b, page, 2));

    if (fills_batch) {
      b.on([&] { b.driver->frames().allocate_dma(page_size); });
    } else {
      Cluster::pass(us(1000));
    }
    SIM_CHECK(!write_lands(a, b, page, 3));
  });
}

TEST_CASE("a burst is translated page by page, and a page that is mapped anew misses again") {
  on_wired("arbel", {"iommu.mode=strict"}, [&](WiredEnd& a, WiredEnd& b) {
    const CacheCounts& iotlb = b.node.probe.cache(CacheId::iotlb);
    const Extent pages = unmapped_pages(b, 8);
    b.on([&] { b.driver->dma().map({&pages, 1}); });
    SIM_CHECK(write_lands(a, b, pages, 1) && write_lands(a, b, pages, 2));
    SIM_EQUAL(iotlb.payload_misses, 8U);

    const std::uint64_t revoked = iotlb.causes[raw(MissCause::revoked)];
    b.on([&] {
      b.driver->dma().unmap({&pages, 1});
      b.driver->dma().map({&pages, 1});
    });
    SIM_CHECK(write_lands(a, b, pages, 3));
    SIM_EQUAL(iotlb.causes[raw(MissCause::revoked)] - revoked, 8U);
  });
}

TEST_CASE("a strict unmap takes its own cost, one for each further page, and the invalidation") {
  const std::vector<std::string> costs{"iommu.mode=strict", "iommu.unmap=1us", "iommu.per_page=10us",
                                       "iommu.invalidate=100us"};
  on_wired("arbel", costs, [&](WiredEnd& /*a*/, WiredEnd& b) {
    const Extent pages = unmapped_pages(b, 3);
    b.on([&] {
      b.driver->dma().map({&pages, 1});
      const Time began = b.node.platform.now();
      b.driver->dma().unmap({&pages, 1});
      SIM_EQUAL(b.node.platform.now() - began, us(1 + 2 * 10 + 100));
    });
  });
}

}  // namespace hcasim::test
