// The verbs that register memory.

#include <infiniband/verbs.h>

#include "bridges/record/preload/log.hpp"

// The header hides these functions behind macros that choose between them.
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace hcasim::record {
namespace {

ibv_mr* logged_reg(const void* address, size_t length, unsigned access, auto reg) {
  Call call(Layer::verbs);
  ibv_mr* region = reg();
  if (region == nullptr) return nullptr;
  call.log({.kind = EntryKind::reg,
            .rights = static_cast<std::uint16_t>(access),
            .on = {as_number(address), length, as_number(region)}});
  return region;
}

}  // namespace

HCASIM_WRAPPER ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t length, int access) {
  const auto reg = HCASIM_NEXT(ibv_reg_mr);
  return logged_reg(address, length, access, [&] { return reg(pd, address, length, access); });
}

HCASIM_WRAPPER ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* address, size_t length, uint64_t iova, int access) {
  const auto reg = HCASIM_NEXT(ibv_reg_mr_iova);
  return logged_reg(address, length, access, [&] { return reg(pd, address, length, iova, access); });
}

HCASIM_WRAPPER ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* address, size_t length, uint64_t iova,
                                        unsigned access) {
  const auto reg = HCASIM_NEXT(ibv_reg_mr_iova2);
  return logged_reg(address, length, access, [&] { return reg(pd, address, length, iova, access); });
}

HCASIM_WRAPPER int ibv_rereg_mr(ibv_mr* region, int changes, ibv_pd* pd, void* address, size_t length,
                                int access) {
  const auto rereg = HCASIM_NEXT(ibv_rereg_mr);
  Call call(Layer::verbs);
  const int error = rereg(region, changes, pd, address, length, access);
  if (error != 0) return error;
  call.log({.kind = EntryKind::rereg,
            .flags = {.new_rights = (changes & IBV_REREG_MR_CHANGE_ACCESS) != 0},
            .rights = static_cast<std::uint16_t>(access),
            .on = {as_number(region->addr), region->length, as_number(region)}});
  return 0;
}

HCASIM_WRAPPER int ibv_dereg_mr(ibv_mr* region) {
  const auto dereg = HCASIM_NEXT(ibv_dereg_mr);
  Call call(Layer::verbs);
  const int error = dereg(region);
  if (error == 0) call.log({.kind = EntryKind::dereg, .on = {.handle = as_number(region)}});
  return error;
}

}  // namespace hcasim::record
