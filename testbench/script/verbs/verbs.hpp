#pragma once

#include "testbench/script/verbs/stage.hpp"

// Each verb does one step, and leaves what it makes in `made`. What the simulated system refuses is an
// Ending.

namespace hcasim::script {

using VerbAction = Ending(Stage& stage, const Step& step, Object& made);

/// For the director: does any step that acts.
VerbAction perform;

// These run on a thread of the client.
VerbAction do_buffer, do_slice, do_mmap, do_munmap, do_mremap, do_discard, do_brk, do_fill;
VerbAction do_fork, do_inherited, do_exit;
VerbAction do_register, do_register_all, do_deregister, do_window, do_bind, do_unbind, do_reinstall, do_free;
VerbAction do_fmr, do_pool, do_fast_region, do_map, do_unmap, do_release, do_flush, do_sync;
VerbAction do_mode, do_expose, do_prefetch, do_abort, do_key;

// These involve the peer, and choose their own threads.
VerbAction do_withdraw, do_peer_access, do_reconnect;

/// What the peer would name to reach the memory, if it is untranslated or a process's own.
std::vector<Chunk> chunks_at(Key key, const Memory& memory);

}  // namespace hcasim::script
