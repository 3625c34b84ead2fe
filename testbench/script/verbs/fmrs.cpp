// What maps a list of pages: FMRs, their pool, and fast regions.

#include <algorithm>

#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

constexpr Access fmr_rights = Access::local_write | Access::remote_read | Access::remote_write;
constexpr std::uint32_t default_fmr_pages = 64;

struct PageList {
  std::vector<BusAddress> pages;
  VirtualAddress iova;  ///< Of the first page.
  const Memory& memory;

  Chunk chunk(Key key) const {
    return {key, iova + memory.pieces.front().address.page_offset(),
            static_cast<std::uint32_t>(memory.length)};
  }
};

/// Empty if two pieces do not meet on a page boundary.
std::vector<BusAddress> page_list_of(std::span<const Extent> pieces) {
  std::vector<BusAddress> pages;
  for (const Extent& piece : pieces) {
    if (&piece != &pieces.front() && piece.address.page_offset() != 0) return {};
    if (&piece != &pieces.back() && piece.end().page_offset() != 0) return {};
    for (BusAddress page = piece.address.page_start(); page < piece.end(); page += page_size)
      pages.push_back(page);
  }
  return pages;
}

Ending map_pooled(Stage& stage, PoolObject& pool, const PageList& list, Object& made) {
  if (!pool.pool) return {Errno::einval, "the pool has been freed"};
  Result<PooledFmr*> fmr = pool.pool->map(list.pages, list.iova);
  if (!fmr) return fmr.error();
  ++pool.references;
  const Key key = (*fmr)->key();
  return advertised(
      made.emplace<PoolKey>(PoolKey{{{list.chunk(key)}, stage.share(key, list.memory.pieces)}, &pool, *fmr}));
}

Ending map_pages(Stage& /*stage*/, Keyed<Fmr>& keyed, const PageList& list) {
  Fmr& fmr = *keyed.resource;
  if (fmr.worn_out()) return {Errno::einval, "the FMR has had all its remaps, and needs an unmap"};
  return fmr.map(list.pages, list.iova);
}

Ending map_pages(Stage& stage, Keyed<FastRegion>& keyed, const PageList& list) {
  FastRegion& region = *keyed.resource;
  std::vector<SendRequest> requests;
  // Like the NFS/RDMA client, it first invalidates a key that may be valid. The adapter may never have got
  // it.
  if (keyed.in_doubt) requests.push_back(region.invalidate());
  Result<SendRequest> request =
      region.fast_register(list.pages, list.chunk({}).iova, list.memory.length, fmr_rights);
  if (!request) return request.error();
  requests.push_back(*request);

  Ending ending = stage.execute(stage.client, requests);
  if (keyed.in_doubt && !ending.ok()) ending.detail = "a flushed map has left the key out of step; reinstall";
  if (ending.status == completion_status(raw(Syndrome::flushed))) keyed.in_doubt = true;
  if (ending.ok()) keyed.in_doubt = false;
  return ending;
}

Ending map_keyed(Stage& stage, auto& keyed, const PageList& list, Object& made) {
  if (!keyed.resource) return {Errno::einval, "it has been freed"};
  if (Ending ending = map_pages(stage, keyed, list); !ending.ok()) return ending;
  stage.take_back(keyed.io);
  keyed.io = stage.share(keyed.resource->key(), list.memory.pieces);
  return advertised(made.emplace<Advert>(Advert{{list.chunk(keyed.resource->key())}}));
}

}  // namespace

Ending do_fmr(Stage& stage, const Step& step, Object& made) {
  Result<Fmr> fmr = Fmr::allocate(*stage.client.pd,
                                  {.max_pages = step.value32(Field::pages, default_fmr_pages),
                                   .max_maps = step.value32(Field::remaps, stage.client.driver.max_remaps()),
                                   .rights = step.rights(fmr_rights)});
  if (fmr) made.emplace<Keyed<Fmr>>().resource.emplace(std::move(*fmr));
  return fmr.error();
}

Ending do_pool(Stage& stage, const Step& step, Object& made) {
  const std::uint32_t size = step.value32(Field::count);
  Result<std::unique_ptr<FmrPool>> pool =
      FmrPool::create(*stage.client.pd, {.size = size,
                                         .max_pages = step.value32(Field::pages, default_fmr_pages),
                                         .watermark = step.value32(Field::watermark, std::max(1U, size / 2)),
                                         .cache = step.value(Field::cache) != 0,
                                         .rights = step.rights(fmr_rights),
                                         .max_remaps = step.value32(Field::remaps)});
  if (pool) made.emplace<PoolObject>().pool = std::move(*pool);
  return pool.error();
}

Ending do_fast_region(Stage& stage, const Step& step, Object& made) {
  Result<FastRegion> region =
      FastRegion::allocate(*stage.client.pd, step.value32(Field::pages, default_fmr_pages));
  if (region.error() == Errno::enosys) return {Errno::enosys, "it needs 'set adapter.fast_register=true'"};
  if (region) made.emplace<Keyed<FastRegion>>().resource.emplace(std::move(*region));
  return region.error();
}

Ending do_map(Stage& stage, const Step& step, Object& made) {
  const auto& memory = stage.get<Memory>(step.objects[1]);
  const PageList list{page_list_of(memory.pieces),
                      {step.value(Field::address, memory.pieces.front().address.page_start().value)},
                      memory};
  if (list.pages.empty()) return {Errno::einval, "the buffer's pieces do not meet on page boundaries"};
  stage.client.driver.dma().map(memory.pieces);
  if (auto* pool = stage.get_if<PoolObject>(step.objects[0])) return map_pooled(stage, *pool, list, made);
  if (auto* fmr = stage.get_if<Keyed<Fmr>>(step.objects[0])) return map_keyed(stage, *fmr, list, made);
  return map_keyed(stage, stage.get<Keyed<FastRegion>>(step.objects[0]), list, made);
}

Ending do_unmap(Stage& stage, const Step& step, Object& /*made*/) {
  if (auto* region = stage.get_if<Keyed<FastRegion>>(step.objects[0])) {
    if (!region->resource) return {Errno::einval, "it has been freed"};
    Ending ending = stage.execute(stage.client, std::array{region->resource->invalidate()});
    if (ending.ok()) stage.take_back(region->io);
    return ending;
  }
  std::vector<Fmr*> fmrs;
  for (const StepId id : step.objects) {
    std::optional<Fmr>& fmr = stage.get<Keyed<Fmr>>(id).resource;
    if (!fmr) return {Errno::einval, "it has been freed"};
    fmrs.push_back(&*fmr);
  }
  const Errno error = Fmr::unmap(fmrs);
  for (const StepId id : step.objects) stage.take_back(stage.get<Keyed<Fmr>>(id).io);
  return error;
}

Ending do_release(Stage& stage, const Step& step, Object& /*made*/) {
  auto& key = stage.get<PoolKey>(step.objects[0]);
  if (key.fmr == nullptr) return {Errno::einval, "it has been released already"};
  key.pool->pool->release(*std::exchange(key.fmr, nullptr));
  --key.pool->references;
  stage.take_back(key.io);
  return {};
}

Ending do_flush(Stage& stage, const Step& step, Object& /*made*/) {
  const auto& pool = stage.get<PoolObject>(step.objects[0]);
  if (!pool.pool) return {Errno::einval, "the pool has been freed"};
  pool.pool->flush();
  return {};
}

Ending do_sync(Stage& stage, const Step& /*step*/, Object& /*made*/) {
  return stage.client.driver.mpt().sync();
}

}  // namespace hcasim::script
