#pragma once

#ifdef HCASIM_HAVE_OTF2
#include <otf2/otf2.h>

#include <string>

#include "base/units.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {

/// Writes `folder`/traces.otf2. `write_events` takes the archive, and `write_definitions` their writer.
void write_otf2(const std::string& folder, auto write_events, auto write_definitions) {
  OTF2_Archive* archive = OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, mib, mib,
                                            OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks flush{
      [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
      nullptr};
  OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_OpenEvtFiles(archive);
  write_events(archive);
  OTF2_Archive_CloseEvtFiles(archive);
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
  REQUIRE(OTF2_Archive_Close(archive) == OTF2_SUCCESS);
}

}  // namespace hcasim::test
#endif
