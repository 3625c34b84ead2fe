// The verbs of PDs, regions and windows.

#include "bridges/exec/server/user_context.hpp"
#include "host_driver/verbs/reregistration.hpp"

namespace hcasim::exec {

Answer UserContext::alloc_pd(const Invocation& invocation) {
  Result<std::unique_ptr<ProtectionDomain>> pd = ProtectionDomain::create(card_.driver, &memory_.space());
  if (!pd) return answer_of(pd.error());
  pds_.emplace(invocation.fresh, std::make_shared<Domain>(Domain{*std::move(pd)}));
  return {.handle = invocation.fresh};
}

Answer UserContext::reg_mr(const Invocation& invocation, Handle pd, const RegionArguments& wanted,
                           MemoryRegion* replaced) {
  const VirtualAddress address{wanted.address};
  const auto rights =
      static_cast<Access>(wanted.access & raw(remote_rights | Access::local_write | Access::bind));
  const std::shared_ptr<Domain> domain = find(pds_, pd);
  if (!domain || memory_.prepare(address, wanted.length) != Errno::ok) return {EINVAL};
  Result<MemoryRegion> region = replaced != nullptr
                                    ? hcasim::rereg_mr(*replaced, *domain->pd, address, wanted.length, rights)
                                    : hcasim::reg_mr(*domain->pd, address, wanted.length, rights);
  if (!region) return answer_of(region.error());

  memory_.back(address, wanted.length);
  const Key key = region->key();
  regions_.emplace(invocation.fresh, std::make_shared<MemoryRegion>(*std::move(region)));
  record(invocation, {.kind = EventKind::reg,
                      .rights = rights,
                      .size = wanted.length,
                      .address = address,
                      .tag = invocation.fresh});
  return {.handle = invocation.fresh, .number = key.value};
}

// The region keeps its key. In a trace it is a new one, and so it gets a new handle.
Answer UserContext::rereg_mr(Invocation& invocation) {
  const auto wanted = invocation.arguments.take<ReregArguments>();
  const Handle handle = invocation.call.object;
  const std::shared_ptr<MemoryRegion> old = find(regions_, handle);
  if (!old) return {EINVAL};
  const Answer made = reg_mr(invocation, wanted.pd, wanted.range, old.get());
  if (!*old) {
    regions_.erase(handle);
    record({.who = invocation.who, .begin = card_.node.cpu.now()}, {.kind = EventKind::dereg, .tag = handle});
  }
  return made;
}

Answer UserContext::dereg_mr(const Invocation& invocation, Handle region) {
  auto entry = regions_.extract(region);
  if (!entry) return {EINVAL};
  const Errno error = entry.mapped()->deregister();
  if (error == Errno::ebusy) {
    regions_.insert(std::move(entry));
  } else {
    record(invocation, {.kind = EventKind::dereg, .tag = region});
  }
  return answer_of(error);
}

Answer UserContext::alloc_mw(const Invocation& invocation, Domain& domain) {
  Result<Window> window = Window::allocate(*domain.pd);
  if (!window) return answer_of(window.error());
  const Key key = window->key();
  windows_.emplace(invocation.fresh, std::make_shared<Window>(*std::move(window)));
  return {.handle = invocation.fresh, .number = key.value};
}

Answer UserContext::bind_mw(Invocation& invocation, QueuePair& qp) {
  const auto bind = invocation.arguments.take<BindArguments>();
  const std::shared_ptr<Window> window = find(windows_, bind.window);
  const std::shared_ptr<MemoryRegion> region = find(regions_, bind.region);
  const bool unbinds = bind.range.length == 0;
  if (!window || (!region && !unbinds)) return {EINVAL};
  const VirtualAddress address{bind.range.address};
  const auto rights = static_cast<Access>(bind.range.access & raw(remote_rights));
  const SendRequest request =
      unbinds ? window->unbind() : window->bind(region->key(), address, bind.range.length, rights);
  if (const int error = qp.post_bind(request, bind.id, bind.flags); error != 0) return {error};
  record(invocation, {.kind = EventKind::bind,
                      .rights = rights,
                      .size = bind.range.length,
                      .address = address,
                      .tag = bind.window,
                      .region = bind.region});
  return {.number = request.key.value};
}

}  // namespace hcasim::exec
