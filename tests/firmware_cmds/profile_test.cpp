#include "firmware_cmds/profile.hpp"

#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

CardProfile card_of(const std::string& adapter, const std::vector<std::string>& settings) {
  return read_params(config_of(adapter, settings), read_card_profile);
}

}  // namespace

TEST_CASE("setting the chip brings its traits, whichever card the config is for") {
  const std::string adapter = GENERATE("tavor", "arbel", "sinai");
  const CardProfile tavor = card_of(adapter, {"adapter.chip=tavor"});
  CHECK((!tavor.traits.has_icm() && !tavor.traits.has_records()));
  CHECK(tavor.traits.keys == KeyStyle::plain);
  CHECK(tavor.pci_device == 0x5A44);

  const CardProfile sinai = card_of(adapter, {"adapter.chip=sinai"});
  CHECK((sinai.traits.has_icm() && sinai.traits.has_records()));
  CHECK(sinai.traits.keys == KeyStyle::counted);
  CHECK(sinai.pci_device == 0x6274);
  CHECK(sinai.limits.ports == 1);
}

TEST_CASE("the traits that a chip's name stands for in code are those of its config") {
  const CardProfile card = card_of(GENERATE("tavor", "arbel", "sinai"), {});
  const ChipTraits by_name(card.chip);
  CHECK(card.traits.tables == by_name.tables);
  CHECK(card.traits.doorbells == by_name.doorbells);
  CHECK(card.traits.keys == by_name.keys);
  CHECK(card.pci_device == pci_device_id(card.chip));
}

TEST_CASE("a trait that the user sets stays, before the chip or after it") {
  std::vector<std::string> settings{"adapter.key_format=plain", "adapter.chip=sinai"};
  if (GENERATE(false, true)) std::swap(settings[0], settings[1]);
  const CardProfile card = card_of("tavor", settings);
  CHECK(card.traits.keys == KeyStyle::plain);
  CHECK(card.traits.has_records());
}

TEST_CASE("doorbell records without ICM are refused") {
  CHECK_THROWS_WITH(card_of("tavor", {"adapter.doorbells=records"}), ContainsSubstring("records lie in ICM"));
  CHECK_THROWS_WITH(card_of("arbel", {"adapter.tables=ddr"}), ContainsSubstring("records lie in ICM"));
}

}  // namespace hcasim::test
