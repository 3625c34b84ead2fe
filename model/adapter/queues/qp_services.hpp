#pragma once

#include "model/adapter/queues/completion_unit.hpp"
#include "model/adapter/translation/key_unit.hpp"
#include "model/adapter/transport/port.hpp"

namespace hcasim {

class Sender;

/// The blocks that work for the queue pairs. Each part of a QP keeps those that it uses.
struct QpServices {
  const AdapterParams& params;
  PostedWrites& posted;
  TableStore& tables;
  ContextCache& contexts;
  HostAccess& host;
  EventUnit& events;
  CompletionUnit& completions;
  KeyUnit& key_unit;
  Sender& sender;
  Ports& ports;
  Probe& probe;
};

}  // namespace hcasim
