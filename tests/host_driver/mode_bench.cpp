#include "tests/host_driver/mode_bench.hpp"

namespace hcasim::test {
namespace {

/// Moves the first `length` bytes of `pieces` into the result.
std::vector<Extent> split_off(std::vector<Extent>& pieces, std::uint64_t length) {
  std::vector<Extent> front;
  while (length > 0 && !pieces.empty()) {
    const std::uint64_t taken = std::min(length, pieces.front().length);
    front.push_back({pieces.front().address, taken});
    pieces.front() = {pieces.front().address + taken, pieces.front().length - taken};
    if (pieces.front().length == 0) pieces.erase(pieces.begin());
    length -= taken;
  }
  return front;
}

}  // namespace

ModeBench::ModeBench(Bench& bench, std::string_view name, std::uint32_t slots) : bench_(bench) {
  std::vector<Endpoint*> endpoints;
  endpoints.reserve(bench.client->endpoints.size());
  for (const auto& endpoint : bench.client->endpoints) endpoints.push_back(endpoint.get());
  mode = find_mode(name)->create({bench.driver(), bench.pd(), bench.client->process.get(), bench.config,
                                  slots, max_transfer, max_chunks, endpoints});
}

Exposure ModeBench::expose(const Buffer& buffer, std::uint32_t slot, std::size_t connection) {
  Exposure exposure{buffer, &bench_.endpoint(connection), slot};
  invariant(mode->expose(exposure), "the mode refused a buffer");
  invariant(exposure.chunks.size() <= max_chunks, "the mode made too many chunks");
  exposure.endpoint->drain();
  return exposure;
}

void ModeBench::finish(Exposure& exposure) {
  mode->on_reply(exposure);
  mode->withdraw(exposure, Outcome::replied);
}

Data ModeBench::transfer(Buffer buffer, const Data& data, std::uint32_t slot, std::size_t connection) {
  std::vector<Extent> pieces(buffer.pieces.begin(), buffer.pieces.end());
  Data moved;
  while (buffer.length > 0) {
    buffer.pieces = pieces;
    const std::uint64_t length = mode->reach(buffer, max_chunks);
    const std::vector<Extent> front = split_off(pieces, length);
    Exposure exposure = expose({buffer.address, length, front, buffer.direction}, slot, connection);
    for (const Chunk& chunk : exposure.chunks) {
      Data part;
      if (buffer.direction == Direction::write) {
        part = bench_.peer_read(chunk.key, chunk.iova, chunk.length, connection).value_or(Data{});
      } else {
        const ConstBytes due = ConstBytes(data).subspan(moved.size(), chunk.length);
        part.assign(due.begin(), due.end());
        bench_.peer_write(chunk.key, chunk.iova, part, connection);
      }
      moved.insert(moved.end(), part.begin(), part.end());
    }
    finish(exposure);
    buffer.address += length;
    buffer.length -= length;
  }
  return moved;
}

void on_mode_bench(std::string_view name, BenchOptions options, const std::function<void(Bench&)>& body) {
  CAPTURE(name);
  for (const std::string_view setting : find_mode(name)->what_if) options.settings.emplace_back(setting);
  on_bench(options, body);
}

}  // namespace hcasim::test
