#include "model/adapter/transport/datagrams.hpp"

namespace hcasim {
namespace {

constexpr std::size_t immediate_size = 4;

void address_by_vector(Packet& packet, const HardwareQp& qp, const FetchedWqe& wqe,
                       std::vector<std::byte>& data) {
  const DatagramSegment& datagram = wqe.datagram;
  const Route& route = datagram.vector.route;
  packet.destination_lid = datagram.vector.lid;
  packet.destination = datagram.destination;
  packet.qkey = (datagram.qkey & DatagramSegment::own_qkey) != 0 ? qp.context.qkey : datagram.qkey;
  packet.service_level = route.service_level;
  packet.has_immediate = wqe.self.opcode == WqeOpcode::send_immediate;
  packet.immediate = wqe.control.immediate;
  packet.solicited = wqe.control.solicited;
  packet.has_global_header = route.global;
  if (!route.global) return;

  const std::size_t after_header = DatagramHeaders::size + (packet.has_immediate ? immediate_size : 0) +
                                   ceil_div(data.size(), 4) * 4 + DatagramHeaders::checksum_size;
  const auto header = encode(GlobalRouteHeader{.traffic_class = route.traffic_class,
                                               .flow_label = route.flow_label,
                                               .payload_length = static_cast<std::uint16_t>(after_header),
                                               .hop_limit = route.hop_limit,
                                               .source = qp.port().managed().gid(route.gid_index),
                                               .destination = route.destination});
  data.insert(data.begin(), header.begin(), header.end());
}

bool address_by_headers(Packet& packet, std::vector<std::byte>& data) {
  if (data.size() < LocalRouteHeader::size) return false;
  const auto local = decode<LocalRouteHeader>(data);
  const std::size_t global_end = LocalRouteHeader::size + (local.global ? GlobalRouteHeader::size : 0);
  if (data.size() < global_end + DatagramHeaders::size) return false;
  const auto headers = decode<DatagramHeaders>(ConstBytes(data).subspan(global_end));
  const std::size_t payload =
      global_end + DatagramHeaders::size + (headers.has_immediate ? immediate_size : 0);
  const std::size_t trailer = headers.padding + DatagramHeaders::checksum_size;
  if (data.size() < payload + trailer) return false;

  // Software leaves the source to the port, except on a directed route.
  if (local.source == Lid::permissive) packet.source_lid = Lid::permissive;
  packet.destination_lid = local.destination;
  packet.service_level = local.service_level;
  packet.has_global_header = local.global;
  packet.source = headers.source;
  packet.destination = headers.destination;
  packet.pkey = headers.pkey;
  packet.qkey = headers.qkey;
  packet.solicited = headers.solicited;
  packet.has_immediate = headers.has_immediate;
  if (headers.has_immediate) packet.immediate = load_be32(data, payload - immediate_size);

  data.resize(data.size() - trailer);
  data.erase(data.begin() + static_cast<std::ptrdiff_t>(global_end),
             data.begin() + static_cast<std::ptrdiff_t>(payload));
  data.erase(data.begin(), data.begin() + LocalRouteHeader::size);
  return true;
}

}  // namespace

std::optional<Packet> make_datagram(const HardwareQp& qp, const FetchedWqe& wqe,
                                    std::vector<std::byte>& data) {
  Packet packet = qp.packet(PacketKind::send, wqe.sequence);
  packet.transport = Transport::ud;
  if (qp.context.kind() == Transport::ud) {
    address_by_vector(packet, qp, wqe, data);
  } else if (!address_by_headers(packet, data)) {
    return std::nullopt;
  }
  packet.data = data;
  packet.length = packet.message_length = static_cast<std::uint32_t>(data.size());
  // The global header does not count against the MTU, and this is one packet with it too.
  packet.mtu = std::max(packet.mtu, std::bit_ceil(packet.length));
  return packet;
}

}  // namespace hcasim
