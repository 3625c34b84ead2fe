#pragma once

#include <deque>
#include <vector>

#include "firmware_cmds/abi/wqe.hpp"
#include "host_driver/core/ring.hpp"
#include "host_driver/verbs/pd.hpp"

namespace hcasim {

/// The address handles of one PD. A card without doorbell records fetches each send's address vector, so for
/// that they are kept in registered pages.
class AddressBook {
 public:
  explicit AddressBook(ProtectionDomain& pd) : pd_(pd) {}

  /// The start of a UD send to there. The sender fills in the QP and the Q_Key.
  Result<DatagramSegment> add(AddressVector vector);
  /// Once no send that uses it is outstanding.
  void remove(const DatagramSegment& handle);

 private:
  ProtectionDomain& pd_;
  std::deque<Ring> pages_;
  std::vector<DatagramSegment> free_places_;
};

}  // namespace hcasim
