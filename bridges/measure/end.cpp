#include "bridges/measure/end.hpp"

#include <algorithm>
#include <span>

namespace hcasim::measure {
namespace {

constexpr std::uint64_t page_size = 4096;
/// Twice the window of a stream of sends, so that a receive is always waiting.
constexpr std::uint32_t receives_ahead = 128;

bool takes_sends(Answer answer) { return answer == Answer::send_back || answer == Answer::post_receive; }

int take_completions(ibv_cq* cq, std::span<ibv_wc> completions) {
  const int count = ibv_poll_cq(cq, static_cast<int>(completions.size()), completions.data());
  if (count < 0) throw Failure("ibv_poll_cq failed");
  for (const ibv_wc& completion : completions.first(count)) {
    if (completion.status != IBV_WC_SUCCESS)
      throw Failure(std::string("a work request ended with: ") + ibv_wc_status_str(completion.status));
  }
  return count;
}

}  // namespace

End::End(const Device& device, const EndPlan& plan)
    : device_(device),
      plan_(plan),
      source_offset_((plan.message + page_size - 1) / page_size * page_size),
      buffer_(std::max(plan.footprint, 2 * source_offset_)),
      region_(buffer_.register_in(device)) {
  const std::uint32_t receive_depth = takes_sends(plan.answer) ? receives_ahead : 1;
  if (plan.by_event) channel_ = own(ibv_create_comp_channel(device.context()), "ibv_create_comp_channel");
  send_cq_ = device.create_cq(plan.send_depth, channel_.get());
  receive_cq_ = device.create_cq(receive_depth);
  while (qps_.size() < plan.qps)
    qps_.push_back(device.create_qp(send_cq_.get(), receive_cq_.get(), plan.send_depth, receive_depth));
}

EndAddress End::address() const {
  EndAddress address{device_.address(), buffer_.address(), region_->rkey};
  for (const Owned<ibv_qp>& qp : qps_) address.qps.push_back(qp->qp_num);
  return address;
}

void End::connect(const EndAddress& peer) {
  const PortAddress own_port = device_.address();
  peer_ = peer;
  peer_.port.mtu = std::min(own_port.mtu, peer.port.mtu);
  peer_.port.reads = std::min(own_port.reads, peer.port.reads);
  for (std::size_t i = 0; i < qps_.size(); ++i) device_.connect(qps_[i].get(), peer_.port, peer.qps.at(i));
  for (std::uint32_t i = 0; takes_sends(plan_.answer) && i < receives_ahead; ++i) post_receive();
}

void End::post(ibv_wr_opcode opcode, std::size_t qp, std::uint64_t remote_offset) {
  ibv_sge local{buffer_.address() + source_offset_, static_cast<std::uint32_t>(plan_.message), region_->lkey};
  ibv_send_wr request{.sg_list = &local,
                      .num_sge = 1,
                      .opcode = opcode,
                      .send_flags = IBV_SEND_SIGNALED,
                      .wr = {.rdma = {peer_.buffer + remote_offset, peer_.rkey}}};
  ibv_send_wr* bad = nullptr;
  if (const int error = ibv_post_send(qps_[qp].get(), &request, &bad)) require(error, "ibv_post_send");
}

void End::post_numbered_write() {
  buffer_.bytes()[source_offset_ + plan_.message - 1] = ++writes_sent_;
  post(IBV_WR_RDMA_WRITE);
}

int End::take_send_completions() {
  std::array<ibv_wc, 4> completions;
  return take_completions(send_cq_.get(), completions);
}

bool End::take_numbered_write() {
  const volatile std::uint8_t& last = buffer_.bytes()[plan_.message - 1];
  if (last == writes_seen_) return false;
  ++writes_seen_;
  return true;
}

bool End::take_receive() {
  std::array<ibv_wc, 1> completion;
  return take_completions(receive_cq_.get(), completion) != 0;
}

void End::post_receive() {
  ibv_sge into{buffer_.address(), static_cast<std::uint32_t>(plan_.message), region_->lkey};
  ibv_recv_wr request{.sg_list = &into, .num_sge = 1};
  ibv_recv_wr* bad = nullptr;
  if (const int error = ibv_post_recv(first_qp(), &request, &bad)) require(error, "ibv_post_recv");
}

void End::arm() const { require(ibv_req_notify_cq(send_cq_.get(), 0), "ibv_req_notify_cq"); }

void End::sleep_until_event() const {
  ibv_cq* cq = nullptr;
  void* owner = nullptr;
  if (ibv_get_cq_event(channel_.get(), &cq, &owner) != 0) require(errno, "ibv_get_cq_event");
  ibv_ack_cq_events(cq, 1);
}

bool End::answer() {
  if (plan_.answer == Answer::write_back && take_numbered_write()) {
    post_numbered_write();
  } else if (takes_sends(plan_.answer) && take_receive()) {
    if (plan_.answer == Answer::send_back) post(IBV_WR_SEND);
    post_receive();
  } else {
    return false;
  }
  if (plan_.answer != Answer::post_receive) take_send_completions();
  return true;
}

}  // namespace hcasim::measure
