#include "testbench/script/verbs/verbs.hpp"

#include <map>

#include "testbench/cluster/cluster.hpp"

namespace hcasim::script {
namespace {

template <VerbAction& Action>
Ending by_client(Stage& stage, const Step& step, Object& made) {
  Ending ending;
  stage.on_client([&] { ending = Action(stage, step, made); });
  return ending;
}

Ending do_wait(Stage& /*stage*/, const Step& step, Object& /*made*/) {
  Cluster::pass({static_cast<std::int64_t>(step.value(Field::time))});
  return {};
}

}  // namespace

Ending perform(Stage& stage, const Step& step, Object& made) {
  static const std::map<Verb, VerbAction*> actions{
      {Verb::buffer, by_client<do_buffer>},
      {Verb::slice, by_client<do_slice>},
      {Verb::mmap, by_client<do_mmap>},
      {Verb::munmap, by_client<do_munmap>},
      {Verb::mremap, by_client<do_mremap>},
      {Verb::discard, by_client<do_discard>},
      {Verb::brk, by_client<do_brk>},
      {Verb::fork, by_client<do_fork>},
      {Verb::inherited, by_client<do_inherited>},
      {Verb::exit, by_client<do_exit>},
      {Verb::fill, by_client<do_fill>},
      {Verb::register_buffer, by_client<do_register>},
      {Verb::register_all, by_client<do_register_all>},
      {Verb::deregister, by_client<do_deregister>},
      {Verb::fmr, by_client<do_fmr>},
      {Verb::pool, by_client<do_pool>},
      {Verb::fast_region, by_client<do_fast_region>},
      {Verb::window, by_client<do_window>},
      {Verb::free, by_client<do_free>},
      {Verb::map, by_client<do_map>},
      {Verb::unmap, by_client<do_unmap>},
      {Verb::release, by_client<do_release>},
      {Verb::flush, by_client<do_flush>},
      {Verb::bind, by_client<do_bind>},
      {Verb::unbind, by_client<do_unbind>},
      {Verb::reinstall, by_client<do_reinstall>},
      {Verb::sync, by_client<do_sync>},
      {Verb::mode, by_client<do_mode>},
      {Verb::expose, by_client<do_expose>},
      {Verb::prefetch, by_client<do_prefetch>},
      {Verb::abort, by_client<do_abort>},
      {Verb::key, by_client<do_key>},
      {Verb::withdraw, do_withdraw},
      {Verb::peer_read, do_peer_access},
      {Verb::peer_write, do_peer_access},
      {Verb::reconnect, do_reconnect},
      {Verb::wait, do_wait},
  };
  return actions.at(step.verb)(stage, step, made);
}

}  // namespace hcasim::script
