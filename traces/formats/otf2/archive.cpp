#include <fmt/core.h>

#include "traces/formats/otf2/locations.hpp"

#ifdef HCASIM_HAVE_OTF2
#include <otf2/otf2.h>

#include <array>
#include <vector>

namespace hcasim::traces {
namespace {

// The library is C and must not be unwound, so its callbacks only collect.

struct Otf2Definitions {
  struct Location {
    std::uint64_t id = 0;
    std::uint64_t group = 0;
    std::uint64_t events = 0;
  };

  std::uint64_t ticks_per_second = 0;
  std::vector<Location> locations;
  std::vector<std::pair<std::uint64_t, Otf2Group>> groups;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> communicators;  ///< Each with its group.
};

OTF2_CallbackCode collect_otf2_group(void* definitions, OTF2_GroupRef id, OTF2_StringRef /*name*/,
                                     OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                     std::uint32_t count, const std::uint64_t* members) {
  const bool of_ranks = type == OTF2_GROUP_TYPE_COMM_LOCATIONS || type == OTF2_GROUP_TYPE_COMM_GROUP ||
                        type == OTF2_GROUP_TYPE_COMM_SELF;
  if (paradigm != OTF2_PARADIGM_MPI || !of_ranks) return OTF2_CALLBACK_SUCCESS;
  Otf2Group group{.members = {members, members + count},
                  .events_use_world_ranks = (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0};
  if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) group.kind = Otf2Group::Kind::world;
  if (type == OTF2_GROUP_TYPE_COMM_SELF) group.kind = Otf2Group::Kind::self;
  static_cast<Otf2Definitions*>(definitions)->groups.emplace_back(id, std::move(group));
  return OTF2_CALLBACK_SUCCESS;
}

std::optional<CollectiveOp> from_otf2_operation(std::uint64_t operation) {
  using enum CollectiveOp;
  // In the order of OTF2_CollectiveOp. Its alltoallw follows its alltoallv.
  constexpr std::array known{barrier,
                             bcast,
                             gather,
                             gatherv,
                             scatter,
                             scatterv,
                             allgather,
                             allgatherv,
                             alltoall,
                             alltoallv,
                             alltoallv,
                             allreduce,
                             reduce,
                             reduce_scatter,
                             scan,
                             exscan,
                             reduce_scatter_block};
  static_assert(known.size() == OTF2_COLLECTIVE_OP_CREATE_HANDLE);
  return operation < known.size() ? std::optional(known.at(operation)) : std::nullopt;
}

/// Every event callback starts alike, and a request comes last.
template <Otf2Event::Kind Kind, typename... Rest>
OTF2_CallbackCode collect_otf2_event(OTF2_LocationRef location, OTF2_TimeStamp ticks, void* events,
                                     OTF2_AttributeList* /*attributes*/, Rest... rest) {
  using enum Otf2Event::Kind;
  const std::array<std::uint64_t, sizeof...(Rest)> arguments{static_cast<std::uint64_t>(rest)...};
  Otf2Event event{Kind, location, ticks};
  if constexpr (Kind == send || Kind == isend || Kind == receive || Kind == irecv) {
    event.partner = arguments[0];
    event.communicator = arguments[1];
    event.tag = static_cast<std::uint32_t>(arguments[2]);
    event.length = arguments[3];
  } else if constexpr (Kind == collective_end || Kind == icollective_complete) {
    event.op = from_otf2_operation(arguments[0]);
    event.communicator = arguments[1];
    event.partner = arguments[2];
    event.totals = {.sent = arguments[3], .received = arguments[4]};
  }
  if constexpr (sizeof...(Rest) > 0) {
    if (event.has_request()) event.request = arguments.back();
  }
  static_cast<std::vector<Otf2Event>*>(events)->push_back(event);
  return OTF2_CALLBACK_SUCCESS;
}

class Otf2ArchiveReader final : public Reader {
 public:
  explicit Otf2ArchiveReader(Sink& sink) : sink_(sink), locations_(sink) {
    if (!sink.file().path.ends_with(".otf2")) {
      fail("an archive is read from its folder, by the uncompressed anchor file NAME.otf2");
    }
    OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code,
                                   const char*, va_list) { return code; },
                                nullptr);
    reader_.reset(OTF2_Reader_Open(sink.file().path.c_str()));
    if (!reader_) fail("the anchor file is damaged");
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader_.get()));
    open_events(read_definitions());
  }

  bool advance() override {
    constexpr std::uint64_t batch = 256;
    std::uint64_t count = 0;
    batch_.clear();
    if (events_ != nullptr) check(OTF2_Reader_ReadGlobalEvents(reader_.get(), events_, batch, &count));
    events_read_ += count;
    // At the end of a file that is cut off, the library may go through its last chunk again and again.
    if (events_promised_ > 0 && events_read_ / 2 > events_promised_ + batch)
      fail(fmt::format("the archive is damaged or cut off: its {} events do not end", events_promised_));
    if (count > batch_.size()) sink_.recording().skip("other OTF2 events", count - batch_.size());
    for (const Otf2Event& event : batch_) guarded([&] { locations_.take(event); });
    if (count == batch) return true;
    if (events_read_ < events_promised_) {
      fail(fmt::format("the archive is cut off: it holds {} of its {} events", events_read_,
                       events_promised_));
    }
    guarded([&] { locations_.finish(); });
    return false;
  }

 private:
  struct Closer {
    void operator()(OTF2_Reader* reader) const { OTF2_Reader_Close(reader); }
  };

  Otf2Definitions read_definitions() {
    OTF2_GlobalDefReader* source = OTF2_Reader_GetGlobalDefReader(reader_.get());
    if (source == nullptr) fail("the archive's definitions (NAME.def) are missing or damaged");
    OTF2_GlobalDefReaderCallbacks* callbacks = OTF2_GlobalDefReaderCallbacks_New();
    // Version 3 of the library added an argument.
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(
        callbacks, [](void* data, std::uint64_t rate, auto...) {
          static_cast<Otf2Definitions*>(data)->ticks_per_second = rate;
          return OTF2_CALLBACK_SUCCESS;
        });
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
        callbacks, [](void* data, OTF2_LocationRef id, OTF2_StringRef, OTF2_LocationType,
                      std::uint64_t events, OTF2_LocationGroupRef group) {
          static_cast<Otf2Definitions*>(data)->locations.push_back({id, group, events});
          return OTF2_CALLBACK_SUCCESS;
        });
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, collect_otf2_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(
        callbacks, [](void* data, OTF2_CommRef id, OTF2_StringRef, OTF2_GroupRef group, auto...) {
          static_cast<Otf2Definitions*>(data)->communicators.emplace_back(id, group);
          return OTF2_CALLBACK_SUCCESS;
        });
    Otf2Definitions definitions;
    const OTF2_ErrorCode status =
        OTF2_Reader_RegisterGlobalDefCallbacks(reader_.get(), source, callbacks, &definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    check(status);
    std::uint64_t count = 0;
    std::uint64_t promised = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader_.get(), source, &count));
    check(OTF2_Reader_GetNumberOfGlobalDefinitions(reader_.get(), &promised));
    if (count < promised) fail("the archive's definitions (NAME.def) are cut off");
    return definitions;
  }

  void define_ranks(const Otf2Definitions& definitions) {
    Otf2Ranks& ranks = locations_.ranks();
    for (const auto& location : definitions.locations) ranks.define_location(location.id, location.group);
    for (const auto& group : definitions.groups)
      guarded([&] { ranks.define_group(group.first, group.second); });
    for (const auto& [id, group] : definitions.communicators) ranks.define_communicator(id, group);
  }

  void open_events(const Otf2Definitions& definitions) {
    OTF2_Reader* reader = reader_.get();
    if (definitions.locations.empty()) return;
    guarded([&] { locations_.set_clock(definitions.ticks_per_second); });
    define_ranks(definitions);
    for (const auto& location : definitions.locations) check(OTF2_Reader_SelectLocation(reader, location.id));
    const bool local_definitions = OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS;
    check(OTF2_Reader_OpenEvtFiles(reader));
    for (const auto& location : definitions.locations) {
      events_promised_ += location.events;
      if (OTF2_Reader_GetEvtReader(reader, location.id) == nullptr && location.events > 0) {
        fail(fmt::format("cannot open the events of location {} (NAME/{}.evt)", location.id, location.id));
      }
      // These hold the offsets between the locations' clocks, which the library then applies.
      if (OTF2_DefReader* local =
              local_definitions ? OTF2_Reader_GetDefReader(reader, location.id) : nullptr) {
        std::uint64_t count = 0;
        check(OTF2_Reader_ReadAllLocalDefinitions(reader, local, &count));
        check(OTF2_Reader_CloseDefReader(reader, local));
      }
    }
    events_ = OTF2_Reader_GetGlobalEvtReader(reader);
    if (events_ == nullptr) fail("the archive's events are damaged or cut off");
    listen();
  }

  void listen() {
    using Kind = Otf2Event::Kind;
    OTF2_GlobalEvtReaderCallbacks* callbacks = OTF2_GlobalEvtReaderCallbacks_New();
    OTF2_GlobalEvtReaderCallbacks_SetEnterCallback(callbacks, collect_otf2_event<Kind::enter>);
    OTF2_GlobalEvtReaderCallbacks_SetLeaveCallback(callbacks, collect_otf2_event<Kind::leave>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiSendCallback(callbacks, collect_otf2_event<Kind::send>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiIsendCallback(callbacks, collect_otf2_event<Kind::isend>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks,
                                                              collect_otf2_event<Kind::isend_complete>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiRecvCallback(callbacks, collect_otf2_event<Kind::receive>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks,
                                                             collect_otf2_event<Kind::irecv_request>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiIrecvCallback(callbacks, collect_otf2_event<Kind::irecv>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks,
                                                                 collect_otf2_event<Kind::cancelled>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiCollectiveBeginCallback(callbacks,
                                                                collect_otf2_event<Kind::collective_begin>);
    OTF2_GlobalEvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks,
                                                              collect_otf2_event<Kind::collective_end>);
#if OTF2_VERSION_MAJOR >= 3
    OTF2_GlobalEvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(
        callbacks, collect_otf2_event<Kind::icollective_request>);
    OTF2_GlobalEvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(
        callbacks, collect_otf2_event<Kind::icollective_complete>);
#endif
    const OTF2_ErrorCode status =
        OTF2_Reader_RegisterGlobalEvtCallbacks(reader_.get(), events_, callbacks, &batch_);
    OTF2_GlobalEvtReaderCallbacks_Delete(callbacks);
    check(status);
  }

  template <typename Step>
  void guarded(Step step) {
    try {
      step();
    } catch (const BadRecord& error) {
      sink_.damaged(0, error.cause());
    }
  }

  void check(OTF2_ErrorCode status) const {
    if (status != OTF2_SUCCESS)
      fail(fmt::format("the archive is damaged or cut off: {}", OTF2_Error_GetDescription(status)));
  }

  [[noreturn]] void fail(std::string cause) const { throw InputError({sink_.file().name}, std::move(cause)); }

  Sink& sink_;
  Otf2Locations locations_;
  std::unique_ptr<OTF2_Reader, Closer> reader_;
  OTF2_GlobalEvtReader* events_ = nullptr;
  std::vector<Otf2Event> batch_;
  std::uint64_t events_read_ = 0;
  std::uint64_t events_promised_ = 0;
};

}  // namespace

std::unique_ptr<Reader> make_otf2_archive_reader(Sink& sink) {
  return std::make_unique<Otf2ArchiveReader>(sink);
}

}  // namespace hcasim::traces

#else

std::unique_ptr<hcasim::traces::Reader> hcasim::traces::make_otf2_archive_reader(Sink& sink) {
  throw InputError(
      {sink.file().name},
      "this hcasim was built without the OTF2 library; install libopen-trace-format2-dev and build "
      "again, or give it the output of 'otf2-print -A'");
}

#endif
