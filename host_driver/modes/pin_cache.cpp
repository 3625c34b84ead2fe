#include "base/params/reader.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/registration_cache.hpp"

namespace hcasim {
namespace {

CachePolicy read_cache_policy(ParamReader& p) {
  return {
      .max_regions = p.count32("pin_cache.max_regions", "Registrations that the cache keeps; 0 keeps none",
                               {0, 1U << 23}),
      .max_bytes = p.size("pin_cache.max_bytes", "Memory that the cache keeps registered", {0, 1024 * gib}),
      .merge = p.flag("pin_cache.merge",
                      "A miss registers the union of the buffer and the registrations that it overlaps"),
      .coherence = p.choice<Coherence>("pin_cache.coherence",
                                       "How registrations are kept true when the process's pages change",
                                       {"none", "hooks", "notify", "remap", "reserve"})};
}

std::unique_ptr<Mode> make_pin_cache(const ModeSetup& setup) {
  CachePolicy policy = read_params(setup.config, read_cache_policy);
  policy.rights = rights_for(setup.role);
  return std::make_unique<RegistrationCache>(setup, policy);
}

}  // namespace

ModeInfo pin_cache_mode() {
  return {
      .name = "pin_cache",
      .summary =
          "MPI's registration cache: buffers stay pinned and registered until they are evicted or unmapped",
      .not_in_kernel = needs_a_process,
      .read_params =
          [](ParamReader& p) {
            read_cache_policy(p);
            read_cache_costs(p);
          },
      .create = make_pin_cache};
}

}  // namespace hcasim
