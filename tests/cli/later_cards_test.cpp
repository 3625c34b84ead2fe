#include "tests/cli/printed.hpp"
#include "tests/cli/scripts.hpp"

namespace hcasim::test {

TEST_CASE("modes follow the card, and each card's result says what is validated") {
  const Scratch scratch;
  const std::string options =
      " --modes fmr,frwr --ios 50 --no-ranges --set workload.footprint=4MiB --config ";
  CHECK_THAT(words_printed(scratch, "hcasim compare" + options + "connectx3,connectx5"),
             ContainsSubstring("Left out fmr: connectx5 has no FMRs") &&
                 ContainsSubstring("On connectx3: ConnectX-3 is modelled behind Arbel's registers") &&
                 !ContainsSubstring("what-if") && !ContainsSubstring("NFS study"));
  check_says(scratch.run("hcasim compare" + options + "chelsio_t3"), 2, "chelsio_t3 has no FMRs");

  words_printed(
      scratch,
      "hcasim sweep --modes fmr,frwr --ios 50 --config connectx3,connectx5 --vary depth=1,2 --out s");
  CHECK(scratch.run("grep -c ^ s/results.csv").out == "7\n");

  const auto odp_is_what_if = [&](const std::string& card) {
    return json_printed(scratch, "hcasim run mpi --mode odp --ios 5 --config " + card)
        .at("results")
        .at(0)
        .at("what_if");
  };
  CHECK(odp_is_what_if("connectx3") == true);
  CHECK(odp_is_what_if("connectx5") == false);
}

TEST_CASE("a comparison on iWARP shows what the server exposes") {
  CHECK_THAT(
      words_printed(Scratch(), "hcasim compare srp --config chelsio_t3 --modes reg_phys_mr --ios 50"),
      ContainsSubstring("The server, with clients on chelsio_t3") &&
          ContainsSubstring("Under reg_phys_mr the server's own keys reach up to 512 MiB beyond the buffer"));
}

TEST_CASE("an MTU that the card lacks is refused") {
  check_says(Scratch().run("hcasim run --mode fmr --set link.mtu=4KiB"), 2,
             "the adapter has no MTU so large");
}

TEST_CASE("a late write through the all-memory key is stopped by a strict IOMMU, and not by a deferred one") {
  check_passes(run_example("incidents/10-late-write-iommu-strict"));
  check_passes(run_example("incidents/10-late-write-iommu-deferred"));
}

}  // namespace hcasim::test
