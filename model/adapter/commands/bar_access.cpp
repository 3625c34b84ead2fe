#include "model/adapter/commands/bar_access.hpp"

#include "model/fabric/dma_extension.hpp"

namespace hcasim {

std::vector<BarPiece> pieces_of(const tlm::tlm_generic_payload& payload) {
  const Bytes data = bytes_of(payload);
  const unsigned char* const enables = payload.get_byte_enable_ptr();
  const std::size_t pattern = enables == nullptr ? 0 : payload.get_byte_enable_length();
  const std::size_t beat = beat_length(payload);
  std::vector<BarPiece> pieces;
  bool continues = false;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const bool enabled = pattern == 0 || enables[i % pattern] == TLM_BYTE_ENABLED;
    if (enabled && continues && i % beat != 0) {
      pieces.back().data = {pieces.back().data.data(), pieces.back().data.size() + 1};
    } else if (enabled) {
      pieces.push_back({i % beat, data.subspan(i, 1)});
    }
    continues = enabled;
  }
  return pieces;
}

}  // namespace hcasim
