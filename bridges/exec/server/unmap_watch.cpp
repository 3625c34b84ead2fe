#include "bridges/exec/server/unmap_watch.hpp"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

namespace hcasim::exec {

UnmapWatch::UnmapWatch(Descriptor file) : file_(std::move(file)) {
  uffdio_api wanted{.api = UFFD_API, .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE};
  if (::ioctl(file_.get(), UFFDIO_API, &wanted) != 0) file_ = {};
}

// No page is ever protected from writes, so this mode brings the news and no faults.
void UnmapWatch::watch(PageRange range) const {
  uffdio_register wanted{.range = {range.address().value, range.bytes()}, .mode = UFFDIO_REGISTER_MODE_WP};
  ::ioctl(file_.get(), UFFDIO_REGISTER, &wanted);
}

std::optional<PageRange> UnmapWatch::take_unmapped() const {
  uffd_msg news{};
  if (::read(file_.get(), &news, sizeof news) != sizeof news) return std::nullopt;
  return PageRange::of({news.arg.remove.start}, news.arg.remove.end - news.arg.remove.start);
}

}  // namespace hcasim::exec
