#include "testbench/script/verbs/shared_addresses.hpp"

namespace hcasim::script {

SharedAddresses::SharedAddresses(Audit& audit, const AddressSpace& process)
    : audit_(audit), process_(process) {
  audit.before_each_touch([this](Key key) { update(key); });
}

void SharedAddresses::update(Key key) {
  const auto found = shares_.find(key);
  if (found == shares_.end()) return;
  std::erase_if(found->second, [&](const Share& share) { return !audit_.is_open(share.io); });
  for (Share& share : found->second) {
    if (share.frames_version == process_.frames_version()) continue;
    share.frames_version = process_.frames_version();
    std::vector<Extent> pages;
    process_.frames_of(share.chunk.iova, share.chunk.length, pages);
    audit_.mean_instead(share.io, key, pages);
  }
}

}  // namespace hcasim::script
