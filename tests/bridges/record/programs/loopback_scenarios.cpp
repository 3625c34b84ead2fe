// Runs the scenario that its argument names, on the loopback provider.

#include <infiniband/verbs.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <vector>

#include "tests/bridges/record/programs/scenarios.hpp"

namespace hcasim::test {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t mebibyte = 1 << 20;
alignas(page) std::array<char, mebibyte> buffer;

struct Connection {
  ibv_context* context = ibv_open_device(nullptr);
  ibv_pd* pd = ibv_alloc_pd(context);
  ibv_qp_init_attr attributes{.send_cq = ibv_create_cq(context, 64, nullptr, nullptr, 0)};
  ibv_qp* qp = ibv_create_qp(pd, &attributes);

  void post(ibv_wr_opcode opcode, std::uint32_t length, unsigned flags = IBV_SEND_SIGNALED,
            ibv_send_wr* next = nullptr) const {
    ibv_sge piece{reinterpret_cast<std::uintptr_t>(buffer.data()), length};
    ibv_send_wr work{.next = next, .sg_list = &piece, .num_sge = 1, .opcode = opcode, .send_flags = flags};
    ibv_send_wr* bad = nullptr;
    ibv_post_send(qp, &work, &bad);
  }
  void poll() const {
    ibv_wc completion{};
    ibv_poll_cq(qp->send_cq, 1, &completion);
  }
  void write(std::uint32_t length, int times = 1) const {
    for (int i = 0; i < times; ++i) {
      post(IBV_WR_RDMA_WRITE, length);
      poll();
    }
  }
};

void verbs() {
  const Connection c;
  tell("buffer", buffer.data());
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.data());
  ibv_mr* region =
      ibv_reg_mr(c.pd, buffer.data(), buffer.size(), IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
  ibv_mw* window = ibv_alloc_mw(c.pd, IBV_MW_TYPE_1);
  ibv_mw_bind bind{.bind_info = {region, address, 65536, IBV_ACCESS_REMOTE_READ}};
  ibv_bind_mw(c.qp, window, &bind);

  ibv_send_wr refused{.opcode = IBV_WR_RDMA_WRITE};
  c.post(IBV_WR_RDMA_WRITE, 20000, 0, &refused);
  c.post(IBV_WR_RDMA_READ, 30000);
  c.poll();

  std::array<ibv_sge, 2> pieces{{{address + page, 100}, {address + 2 * page, 1000}}};
  ibv_recv_wr receive{.wr_id = 7, .sg_list = pieces.data(), .num_sge = 2};
  ibv_recv_wr* bad = nullptr;
  ibv_post_recv(c.qp, &receive, &bad);
  ibv_post_recv(c.qp, &receive, &bad);
  c.post(IBV_WR_SEND, 150);
  c.poll();
  c.poll();
  ibv_dealloc_mw(window);
  ibv_dereg_mr(region);
}

char* map_pages(std::size_t pages) {
  return static_cast<char*>(
      mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void mappings() {
  Connection().write(1);
  char* first = map_pages(3);
  char* second = map_pages(5);
  tell("first", first);
  tell("second", second);
  madvise(first, page, MADV_DONTNEED);
  madvise(first, 2 * page, MADV_WILLNEED);
  mremap(first, 3 * page, 5 * page, MREMAP_MAYMOVE | MREMAP_FIXED, second);
  munmap(second + 1, page);
  munmap(second, 5 * page);
}

/// The blocks are the top of their heap, so freeing them shrinks it.
void fill_and_free(const char* name, std::size_t blocks) {
  std::vector<void*> held(blocks);
  for (void*& block : held) block = std::malloc(100'000);
  tell(name, held.back());
  for (void* block : held) std::free(block);
}

void heap() {
  Connection().write(1);
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  void* block = std::malloc(mebibyte);
  tell("small", block);
  // NOLINTNEXTLINE(bugprone-suspicious-realloc-usage): a failure ends the test.
  block = std::realloc(block, 8 * mebibyte);
  tell("large", block);
  std::free(block);
  fill_and_free("main", 20);
  std::thread(fill_and_free, "thread", 20).join();
  std::thread(fill_and_free, "second_heap", 800).join();
}

void threads_and_children() {
  const Connection c;
  c.write(1);
  std::vector<std::thread> threads;
  for (std::uint32_t size = 10; size < 14; ++size)
    threads.emplace_back([size] { Connection().write(size, 5000); });
  if (fork() == 0) {
    c.write(2, 3);
    execl("/proc/self/exe", "loopback_scenarios", "one_write", nullptr);
    _exit(1);
  }
  wait(nullptr);
  for (std::thread& thread : threads) thread.join();
  c.write(1);
}

void killed() {
  Connection().write(5, 3000);
  std::raise(SIGKILL);
}

void until_stopped() {
  Connection().write(5);
  tell("ready", nullptr);
  sleep(60);
}

void time_work() {
  const Connection c;
  time_calls(2, [&] { c.write(1); });
}

void time_empty_poll() {
  const Connection c;
  time_calls(1, [&] { c.poll(); });
}

void time_reg() {
  const Connection c;
  time_calls(2, [&] { ibv_dereg_mr(ibv_reg_mr(c.pd, buffer.data(), page, 0)); });
}

const Scenarios scenarios{
    {"verbs", verbs},
    {"mappings", mappings},
    {"heap", heap},
    {"threads_and_children", threads_and_children},
    {"one_write", [] { Connection().write(3); }},
    {"killed", killed},
    {"until_stopped", until_stopped},
    {"time_work", time_work},
    {"time_empty_poll", time_empty_poll},
    {"time_reg", time_reg},
    {"time_mmap", [] { time_calls(2, [] { munmap(map_pages(1), page); }); }},
    {"time_malloc",
     [] {
       time_calls(2, [] {
         void* volatile block = std::malloc(64);
         std::free(block);
       });
     }},
};

}  // namespace
}  // namespace hcasim::test

int main(int argc, char** argv) { hcasim::test::scenarios.at(argv[argc - 1])(); }
