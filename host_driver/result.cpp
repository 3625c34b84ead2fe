#include "host_driver/result.hpp"

namespace hcasim {

std::string_view name_of(Errno error) {
  switch (error) {
    case Errno::ok:
      return "ok";
    case Errno::eperm:
      return "EPERM";
    case Errno::eio:
      return "EIO";
    case Errno::enxio:
      return "ENXIO";
    case Errno::ebadf:
      return "EBADF";
    case Errno::eagain:
      return "EAGAIN";
    case Errno::enomem:
      return "ENOMEM";
    case Errno::efault:
      return "EFAULT";
    case Errno::ebusy:
      return "EBUSY";
    case Errno::einval:
      return "EINVAL";
    case Errno::enosys:
      return "ENOSYS";
  }
  return "unknown";
}

Errno errno_of(Status status) {
  switch (status) {
    case Status::ok:
      return Errno::ok;
    case Status::internal_error:
      return Errno::eio;
    case Status::bad_opcode:
      return Errno::eperm;
    case Status::bad_system_state:
      return Errno::enxio;
    case Status::bad_resource:
    case Status::bad_resource_state:
    case Status::bad_index:
      return Errno::ebadf;
    case Status::resource_busy:
    case Status::windows_bound:
      return Errno::ebusy;
    case Status::exceeds_limit:
    case Status::cq_too_small:
      return Errno::enomem;
    case Status::bad_segment:
      return Errno::efault;
    case Status::no_attached_memory:
      return Errno::eagain;
    default:
      return Errno::einval;
  }
}

}  // namespace hcasim
