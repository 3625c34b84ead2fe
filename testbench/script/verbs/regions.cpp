// Regions and windows, and the verbs that end any kind of key.

#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

constexpr Access every_right =
    Access::local_write | Access::remote_read | Access::remote_write | Access::bind;

/// Calls `act` with the FMR, fast region or window of that step.
Ending with_keyed(Stage& stage, StepId id, auto act) {
  const auto apply = [&](auto& keyed) -> Ending {
    if (!keyed.resource) return {Errno::einval, "it has been freed"};
    const Errno error = act(keyed.resource);
    if (error != Errno::ok) return error;
    stage.take_back(keyed.io);
    keyed.in_doubt = false;
    return {};
  };
  if (auto* fmr = stage.get_if<Keyed<Fmr>>(id)) return apply(*fmr);
  if (auto* region = stage.get_if<Keyed<FastRegion>>(id)) return apply(*region);
  return apply(stage.get<Keyed<Window>>(id));
}

/// Tells the audit that the application means the peer to reach that range of the region.
IoId share_range(Stage& stage, const RegionObject& region, const Chunk& range) {
  if (stage.client.process) return stage.share(range);
  if (region.pieces.empty())
    return stage.share(range.key, std::array{Extent{{range.iova.value}, range.length}});
  return stage.share(range.key,
                     part_of(region.pieces, range.iova - region.chunks.front().iova, range.length));
}

}  // namespace

Ending do_register(Stage& stage, const Step& step, Object& made) {
  Party& client = stage.client;
  const auto& memory = stage.get<Memory>(step.objects[0]);
  const Access rights = step.rights(every_right);
  const VirtualAddress start =
      client.process ? memory.address
                     : VirtualAddress{step.value(Field::address, memory.pieces.front().address.value)};
  Result<MemoryRegion> region = client.process ? reg_mr(*client.pd, start, memory.length, rights)
                                               : reg_phys_mr(*client.pd, memory.pieces, start, rights);
  if (region.error() == Errno::einval && !client.process) {
    return {Errno::einval, "pieces must meet on page boundaries, and iova= must suit the first"};
  }
  if (region.error() == Errno::enomem) return stage.out_of_room();
  if (!region) return region.error();

  auto& object = made.emplace<RegionObject>();
  object.region = *std::move(region);
  object.pieces = memory.pieces;
  client.driver.dma().map(memory.pieces);
  object.chunks = {{object.region.key(), start, static_cast<std::uint32_t>(memory.length)}};
  object.io = share_range(stage, object, object.chunks.front());
  return advertised(object);
}

Ending do_register_all(Stage& stage, const Step& step, Object& made) {
  Result<MemoryRegion> region = get_dma_mr(*stage.client.pd, step.rights(every_right));
  if (!region) return region.error();
  auto& object = made.emplace<RegionObject>();
  object.region = *std::move(region);
  object.chunks = {{object.region.key()}};
  return advertised(object);
}

Ending do_deregister(Stage& stage, const Step& step, Object& /*made*/) {
  auto& object = stage.get<RegionObject>(step.objects[0]);
  const Errno error = object.region.deregister();
  if (error == Errno::ok) stage.take_back(object.io);
  return error;
}

Ending do_window(Stage& stage, const Step& /*step*/, Object& made) {
  Result<Window> window = Window::allocate(*stage.client.pd);
  if (window) made.emplace<Keyed<Window>>().resource.emplace(std::move(*window));
  return window.error();
}

Ending do_bind(Stage& stage, const Step& step, Object& made) {
  auto& window = stage.get<Keyed<Window>>(step.objects[0]);
  const auto& region = stage.get<RegionObject>(step.objects[1]);
  if (!window.resource) return {Errno::einval, "the window has been freed"};
  Chunk range = region.chunks.front();
  if (step[Field::at]) {
    const std::vector<Chunk> chunks = chunks_at(range.key, stage.get<Memory>(step.value(Field::at)));
    if (chunks.size() > 1) return {Errno::einval, "a window covers one range, and the buffer is scattered"};
    range = chunks.front();
  }
  const VirtualAddress start = range.iova + step.value(Field::offset);
  const std::uint32_t length = step.value32(Field::length);

  const SendRequest request = window.resource->bind(range.key, start, length,
                                                    step.rights(Access::remote_read | Access::remote_write));
  if (Ending ending = stage.execute(stage.client, {&request, 1}); !ending.ok()) {
    window.resource->recover_key();
    return ending;
  }
  stage.take_back(window.io);
  window.io = share_range(stage, region, {request.key, start, length});
  return advertised(made.emplace<Advert>(Advert{{{request.key, start, length}}}));
}

Ending do_unbind(Stage& stage, const Step& step, Object& /*made*/) {
  auto& window = stage.get<Keyed<Window>>(step.objects[0]);
  if (!window.resource) return {Errno::einval, "the window has been freed"};
  Ending ending = stage.execute(stage.client, std::array{window.resource->unbind()});
  if (ending.ok()) stage.take_back(window.io);
  return ending;
}

Ending do_reinstall(Stage& stage, const Step& step, Object& /*made*/) {
  return with_keyed(stage, step.objects[0], [](auto& resource) { return resource->reinstall(); });
}

Ending do_free(Stage& stage, const Step& step, Object& /*made*/) {
  if (auto* pool = stage.get_if<PoolObject>(step.objects[0])) {
    if (!pool->pool) return {Errno::einval, "it has been freed"};
    if (pool->references > 0) return {Errno::ebusy, "some of its keys have not been released"};
    pool->pool.reset();
    return {};
  }
  return with_keyed(stage, step.objects[0], [](auto& resource) {
    const Errno error = resource->deallocate();
    if (error == Errno::ok) resource.reset();
    return error;
  });
}

}  // namespace hcasim::script
