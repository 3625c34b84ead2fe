#include "testbench/runner/later_cards.hpp"

#include "base/params/config_file.hpp"

namespace hcasim {

std::string later_card_note(const Config& config) {
  return read_config_chain("chips/" + config.text("adapter.chip"), ConfigKind::adapter, {})
      .back()
      .description;
}

}  // namespace hcasim
