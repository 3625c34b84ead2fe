#include "bridges/exec/front/context.hpp"

// What the model lacks. Each must be here, as libibverbs' own would take a simulated context for a
// provider's.

namespace hcasim::exec {

HCASIM_VERB ibv_srq* ibv_create_srq(ibv_pd*, ibv_srq_init_attr*) { return no_object(EOPNOTSUPP); }
HCASIM_VERB ibv_ah* ibv_create_ah(ibv_pd*, ibv_ah_attr*) { return no_object(EOPNOTSUPP); }
HCASIM_VERB ibv_ah* ibv_create_ah_from_wc(ibv_pd*, ibv_wc*, ibv_grh*, std::uint8_t) {
  return no_object(EOPNOTSUPP);
}
HCASIM_VERB int ibv_init_ah_from_wc(ibv_context*, std::uint8_t, ibv_wc*, ibv_grh*, ibv_ah_attr*) {
  return minus_one(EOPNOTSUPP);
}
HCASIM_VERB int ibv_resolve_eth_l2_from_gid(ibv_context*, ibv_ah_attr*, std::uint8_t*, std::uint16_t*) {
  return -status(EOPNOTSUPP);
}
HCASIM_VERB int ibv_attach_mcast(ibv_qp*, const ibv_gid*, std::uint16_t) { return status(EOPNOTSUPP); }
HCASIM_VERB int ibv_detach_mcast(ibv_qp*, const ibv_gid*, std::uint16_t) { return status(EOPNOTSUPP); }
HCASIM_VERB int ibv_resize_cq(ibv_cq*, int) { return status(EOPNOTSUPP); }
HCASIM_VERB int ibv_query_ece(ibv_qp*, ibv_ece*) { return status(EOPNOTSUPP); }
HCASIM_VERB int ibv_set_ece(ibv_qp*, ibv_ece*) { return status(EOPNOTSUPP); }
HCASIM_VERB ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp*) { return no_object(EOPNOTSUPP); }
HCASIM_VERB int ibv_query_qp_data_in_order(ibv_qp*, ibv_wr_opcode, std::uint32_t) { return 0; }
HCASIM_VERB ibv_mr* ibv_reg_dmabuf_mr(ibv_pd*, std::uint64_t, std::size_t, std::uint64_t, int, int) {
  return no_object(EOPNOTSUPP);
}
HCASIM_VERB ibv_context* ibv_import_device(int) { return no_object(EOPNOTSUPP); }
HCASIM_VERB ibv_pd* ibv_import_pd(ibv_context*, std::uint32_t) { return no_object(EOPNOTSUPP); }
HCASIM_VERB ibv_mr* ibv_import_mr(ibv_pd*, std::uint32_t) { return no_object(EOPNOTSUPP); }
HCASIM_VERB ibv_dm* ibv_import_dm(ibv_context*, std::uint32_t) { return no_object(EOPNOTSUPP); }

/// This error says that the region is still good.
HCASIM_VERB int ibv_rereg_mr(ibv_mr*, int, ibv_pd*, void*, std::size_t, int) {
  errno = EOPNOTSUPP;
  return IBV_REREG_MR_ERR_INPUT;
}

}  // namespace hcasim::exec
