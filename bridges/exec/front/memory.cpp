#include <sys/mman.h>

#include "bridges/exec/front/context.hpp"

#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace hcasim::exec {
namespace {

/// Faults the pages in, as pinning would. False if some are missing, or lack the rights.
bool can_pin(void* address, std::size_t length, unsigned access) {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) % static_cast<std::size_t>(::getpagesize());
  void* first_page = static_cast<char*>(address) - offset;
  const int advice = (access & (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)) != 0 ? MADV_POPULATE_WRITE
                                                                                   : MADV_POPULATE_READ;
  // Linux before 5.14 lacks this advice, and can only tell whether the range is mapped.
  if (::madvise(first_page, 0, advice) != 0) return ::msync(first_page, offset + length, MS_ASYNC) == 0;
  return ::madvise(first_page, offset + length, advice) == 0;
}

struct Region : WithPrivatePart<ibv_mr> {
  unsigned access = 0;
};

/// Returns an errno. Takes away the rights that a device may ignore.
int check_region(ibv_context* context, void* address, std::size_t length, unsigned& access) {
  constexpr unsigned known = 2 * IBV_ACCESS_HUGETLB - 1;
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  access &= ~static_cast<unsigned>(IBV_ACCESS_OPTIONAL_RANGE);
  if (length == 0 || start + length < start || (access & ~known) != 0) return EINVAL;
  if ((access & (IBV_ACCESS_ZERO_BASED | IBV_ACCESS_ON_DEMAND)) != 0) return EOPNOTSUPP;
  if (length > opened(context).description.device.max_mr_size) return ENOMEM;
  return can_pin(address, length, access) ? 0 : EFAULT;
}

/// How the arguments of ibv_reg_mr_ex begin, which Debian 12's headers lack.
struct ExtendedRegion {
  static constexpr std::uint64_t has_iova = 1;
  static constexpr std::uint64_t has_address = 2;
  static constexpr std::uint64_t has_buffer = 32;

  std::size_t length;
  unsigned access;
  std::uint64_t given;
  std::uint64_t iova;
  void* address;
};

}  // namespace

HCASIM_VERB ibv_pd* ibv_alloc_pd(ibv_context* context) {
  const Reply reply = call(context, Verb::alloc_pd, 0);
  if (reply.error != 0) return no_object(reply.error);
  return new WithPrivatePart<ibv_pd>{{context, reply.handle}};
}

HCASIM_VERB int ibv_dealloc_pd(ibv_pd* pd) {
  return destroy(static_cast<WithPrivatePart<ibv_pd>*>(pd), Verb::dealloc_pd);
}

HCASIM_VERB ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* address, std::size_t length, std::uint64_t iova,
                                     unsigned access) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  if (iova != start) return no_object(EOPNOTSUPP);
  if (const int error = check_region(pd->context, address, length, access); error != 0)
    return no_object(error);
  const Reply reply =
      call(pd->context, Verb::reg_mr, pd->handle, Message().put(RegionArguments{start, length, access}));
  if (reply.error != 0) return no_object(reply.error);
  return new Region{{{pd->context, pd, address, length, reply.handle, reply.number, reply.number}}, access};
}

HCASIM_VERB ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* address, std::size_t length, std::uint64_t iova,
                                    int access) {
  return ibv_reg_mr_iova2(pd, address, length, iova, static_cast<unsigned>(access));
}

HCASIM_VERB ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, std::size_t length, int access) {
  return ibv_reg_mr_iova(pd, address, length, reinterpret_cast<std::uintptr_t>(address), access);
}

HCASIM_VERB ibv_mr* reg_mr_ex(ibv_pd* pd, const ExtendedRegion* wanted) __asm__("ibv_reg_mr_ex");
ibv_mr* reg_mr_ex(ibv_pd* pd, const ExtendedRegion* wanted) {
  if ((wanted->given &
       ~(ExtendedRegion::has_iova | ExtendedRegion::has_address | ExtendedRegion::has_buffer)) != 0)
    return no_object(EOPNOTSUPP);
  const bool has_iova = (wanted->given & ExtendedRegion::has_iova) != 0;
  return ibv_reg_mr_iova2(pd, wanted->address, wanted->length,
                          has_iova ? wanted->iova : reinterpret_cast<std::uintptr_t>(wanted->address),
                          wanted->access);
}

/// After a failure the region is as it was.
HCASIM_VERB int ibv_rereg_mr(ibv_mr* region, int changes, ibv_pd* pd, void* address, std::size_t length,
                             int access) {
  const auto refuse = [](int error) {
    errno = error;
    return IBV_REREG_MR_ERR_INPUT;
  };
  if ((changes & ~IBV_REREG_MR_FLAGS_SUPPORTED) != 0) return refuse(EINVAL);
  Region changed = *static_cast<Region*>(region);
  if ((changes & IBV_REREG_MR_CHANGE_PD) != 0) changed.pd = pd;
  if ((changes & IBV_REREG_MR_CHANGE_ACCESS) != 0) changed.access = static_cast<unsigned>(access);
  if ((changes & IBV_REREG_MR_CHANGE_TRANSLATION) != 0) {
    changed.addr = address;
    changed.length = length;
  }
  if (changed.pd == nullptr) return refuse(EINVAL);
  if (const int error = check_region(region->context, changed.addr, changed.length, changed.access);
      error != 0)
    return refuse(error);

  const ReregArguments arguments{
      changed.pd->handle, {reinterpret_cast<std::uintptr_t>(changed.addr), changed.length, changed.access}};
  const Reply reply = call(region->context, Verb::rereg_mr, region->handle, Message().put(arguments));
  if (reply.error != 0) return refuse(reply.error);
  changed.handle = reply.handle;
  changed.lkey = changed.rkey = reply.number;
  *static_cast<Region*>(region) = changed;
  return 0;
}

HCASIM_VERB int ibv_dereg_mr(ibv_mr* region) { return destroy(static_cast<Region*>(region), Verb::dereg_mr); }

ibv_mw* alloc_mw(ibv_pd* pd, ibv_mw_type type) {
  if (type != IBV_MW_TYPE_1) return no_object(type == IBV_MW_TYPE_2 ? EOPNOTSUPP : EINVAL);
  const Reply reply = call(pd->context, Verb::alloc_mw, pd->handle);
  if (reply.error != 0) return no_object(reply.error);
  return new ibv_mw{pd->context, pd, reply.number, reply.handle, type};
}

int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  const ibv_mw_bind_info& info = bind->bind_info;
  if ((info.mw_access_flags & IBV_ACCESS_ZERO_BASED) != 0) return status(EINVAL);
  const BindArguments arguments{.window = window->handle,
                                .region = info.mr != nullptr ? info.mr->handle : 0,
                                .range = {info.addr, info.length, info.mw_access_flags},
                                .id = bind->wr_id,
                                .flags = bind->send_flags};
  const Reply reply = call(qp->context, Verb::bind_mw, qp->handle, Message().put(arguments));
  if (reply.error == 0) window->rkey = reply.number;
  return status(reply.error);
}

int dealloc_mw(ibv_mw* window) { return destroy(window, Verb::dealloc_mw); }

}  // namespace hcasim::exec
