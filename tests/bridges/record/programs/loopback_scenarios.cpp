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

void receive_after_reset() {
  const Connection c;
  const auto post_receive = [&](std::size_t offset) {
    ibv_sge piece{reinterpret_cast<std::uintptr_t>(&buffer[offset]), page};
    ibv_recv_wr work{.wr_id = 7, .sg_list = &piece, .num_sge = 1};
    ibv_post_recv(c.qp, &work, nullptr);
  };
  post_receive(0);
  ibv_qp_attr reset{.qp_state = IBV_QPS_RESET};
  ibv_modify_qp(c.qp, &reset, IBV_QP_STATE);
  post_receive(page);
  tell("second", &buffer[page]);
  c.post(IBV_WR_SEND, 100, 0);
  c.poll();
}

void signalled_bind() {
  const Connection c;
  c.post(IBV_WR_RDMA_WRITE, 100, 0);
  ibv_mw_bind bind{.wr_id = 9, .send_flags = IBV_SEND_SIGNALED};
  ibv_bind_mw(c.qp, ibv_alloc_mw(c.pd, IBV_MW_TYPE_1), &bind);
  c.poll();
}

void extended() {
  ibv_context* context = ibv_open_device(nullptr);
  ibv_cq_init_attr_ex cq_attributes{.cqe = 64};
  ibv_cq_ex* cq = ibv_create_cq_ex(context, &cq_attributes);
  ibv_qp_init_attr attributes{.send_cq = ibv_cq_ex_to_cq(cq)};
  ibv_qp_ex* qp = ibv_qp_to_qp_ex(ibv_create_qp(ibv_alloc_pd(context), &attributes));
  const auto address = reinterpret_cast<std::uintptr_t>(buffer.data());
  const std::array<ibv_sge, 2> pieces{{{address, 10}, {address, 20}}};

  ibv_wr_start(qp);
  ibv_wr_rdma_write(qp, 0, 0);
  ibv_wr_set_sge_list(qp, 1, pieces.data());
  ibv_wr_abort(qp);

  ibv_wr_start(qp);
  ibv_wr_rdma_write(qp, 0, 0);
  ibv_wr_set_sge_list(qp, 2, pieces.data());
  qp->wr_flags = IBV_SEND_SIGNALED;
  for (qp->wr_id = 1; qp->wr_id <= 2; ++qp->wr_id) {
    ibv_wr_rdma_read(qp, 0, 0);
    ibv_wr_set_sge_list(qp, 1, &pieces[1]);
  }
  ibv_wr_complete(qp);

  ibv_poll_cq_attr nothing{};
  ibv_start_poll(cq, &nothing);
  ibv_next_poll(cq);
}

const Scenarios scenarios{
    {"receive_after_reset", receive_after_reset},
    {"signalled_bind", signalled_bind},
    {"extended", extended},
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
