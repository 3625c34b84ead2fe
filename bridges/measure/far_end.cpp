// Two measures talk in lines of text over TCP. The caller sends a plan with its address, and gets back the
// far end's address or the reason why there is none. Its next line releases that end.
#include "bridges/measure/far_end.hpp"

#include <endian.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <cstdio>
#include <cstring>
#include <sstream>
#include <thread>

#include "bridges/descriptor.hpp"

namespace hcasim::measure {
namespace {

/// Its number changes whenever the lines do.
const std::string greeting = "hcasim-measure 1";

class Line {
 public:
  explicit Line(Descriptor socket) : socket_(std::move(socket)) {
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    say(greeting);
    if (hear() != greeting) throw UsageError("the other end is not this version of hcasim measure");
  }

  /// If the other end has gone, the next `hear` finds that out.
  void say(const std::string& text) const {
    ::send(socket_.get(), (text + "\n").c_str(), text.size() + 1, MSG_NOSIGNAL);
  }

  /// Nothing once the other end has gone.
  std::optional<std::string> hear() const {
    constexpr std::size_t longest = 1 << 20;
    std::string text;
    for (char next = 0; text.size() < longest && ::recv(socket_.get(), &next, 1, 0) == 1; text += next) {
      if (next == '\n') return text;
    }
    return std::nullopt;
  }

  bool has_news() const {
    pollfd watched{socket_.get(), POLLIN};
    return ::poll(&watched, 1, 0) != 0;
  }

 private:
  Descriptor socket_;
};

std::string text_of(const EndAddress& end) {
  std::ostringstream text;
  text << end.port.lid << ' ' << be64toh(end.port.gid.global.subnet_prefix) << ' '
       << be64toh(end.port.gid.global.interface_id) << ' ' << end.port.mtu << ' ' << int{end.port.reads}
       << ' ' << end.buffer << ' ' << end.rkey;
  for (const std::uint32_t qp : end.qps) text << ' ' << qp;
  return text.str();
}

template <typename Field>
Field next_field(std::istream& text) {
  std::uint64_t number = 0;
  if (!(text >> number)) throw Failure("the other end sent a line that makes no sense");
  return static_cast<Field>(number);
}

EndAddress read_address(std::istream& text) {
  EndAddress end;
  end.port.lid = next_field<std::uint16_t>(text);
  end.port.gid.global.subnet_prefix = htobe64(next_field<std::uint64_t>(text));
  end.port.gid.global.interface_id = htobe64(next_field<std::uint64_t>(text));
  end.port.mtu = next_field<ibv_mtu>(text);
  end.port.reads = next_field<std::uint8_t>(text);
  end.buffer = next_field<std::uint64_t>(text);
  end.rkey = next_field<std::uint32_t>(text);
  for (std::uint32_t qp = 0; text >> qp;) end.qps.push_back(qp);
  return end;
}

class RemoteEnd final : public FarEnd {
 public:
  explicit RemoteEnd(Descriptor socket) : line_(std::move(socket)) {}

  EndAddress set_up(const EndPlan& plan, const EndAddress& near) override {
    std::ostringstream request;
    request << plan.message << ' ' << plan.footprint << ' ' << plan.qps << ' ' << plan.send_depth << ' '
            << static_cast<int>(plan.answer) << ' ' << text_of(near);
    line_.say(request.str());
    std::istringstream reply(line_.hear().value_or("failed it has hung up"));
    std::string outcome;
    reply >> outcome;
    if (outcome == "ready") return read_address(reply);
    const std::string reason = "at the peer," + reply.str().substr(outcome.size());
    if (outcome == "lacking") throw Lacking(reason);
    throw Failure(reason);
  }

  // Waiting for the reply keeps the peer's commands out of the next experiment.
  void release() override {
    line_.say("release");
    line_.hear();
  }

 private:
  Line line_;
};

/// Returns a socket on the first of the host's addresses for which `use` works. Null stands for this host.
Descriptor open_socket(const char* host, std::uint16_t port, bool (*use)(int, const addrinfo&)) {
  const addrinfo wanted{.ai_flags = host == nullptr ? AI_PASSIVE : 0, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host, std::to_string(port).c_str(), &wanted, &found))
    throw UsageError(std::string("--peer: ") + ::gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> addresses(found, ::freeaddrinfo);
  for (; found != nullptr; found = found->ai_next) {
    Descriptor socket(::socket(found->ai_family, found->ai_socktype, 0));
    if (socket && use(socket.get(), *found)) return socket;
  }
  return {};
}

void answer_until_released(End& end, Answer answer, const Line& line) {
  // A look at the socket delays an answer, so it waits for a millisecond of silence.
  constexpr unsigned spins_between_looks = 256;
  Clock::time_point silent_since;
  for (unsigned spins = 1; answer != Answer::nothing; ++spins) {
    if (end.answer()) spins = 1;
    if (spins % spins_between_looks != 0) continue;
    if (spins == spins_between_looks) silent_since = Clock::now();
    if (Clock::now() - silent_since > std::chrono::milliseconds(1) && line.has_news()) return;
  }
}

void serve_request(const Device& device, const Line& line, const std::string& request) {
  std::optional<End> end;
  EndPlan plan;
  try {
    std::istringstream text(request);
    plan = {next_field<std::uint64_t>(text), next_field<std::uint64_t>(text), next_field<std::uint32_t>(text),
            next_field<std::uint32_t>(text), next_field<Answer>(text)};
    const EndAddress caller = read_address(text);
    if (plan.message == 0 || plan.message > UINT32_MAX || plan.qps == 0 || plan.qps != caller.qps.size())
      throw Failure("the plan makes no sense");
    end.emplace(device, plan).connect(caller);
    line.say("ready " + text_of(end->address()));
  } catch (const Lacking& lack) {
    return line.say(std::string("lacking ") + lack.what());
  } catch (const Failure& failure) {
    return line.say(std::string("failed ") + failure.what());
  }
  try {
    answer_until_released(*end, plan.answer, line);
  } catch (const Failure& failure) {
    std::fprintf(stderr, "hcasim measure: %s\n", failure.what());
  }
  line.hear();
  end.reset();
  line.say("released");
}

}  // namespace

std::unique_ptr<FarEnd> call_peer(const Options& options) {
  const auto dial = [](int socket, const addrinfo& to) {
    return ::connect(socket, to.ai_addr, to.ai_addrlen) == 0;
  };
  // The two are often started together.
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(5);
  for (; Clock::now() < deadline; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    if (Descriptor socket = open_socket(options.peer.c_str(), options.tcp_port, dial))
      return std::make_unique<RemoteEnd>(std::move(socket));
  }
  throw UsageError("--peer: nobody answers on port " + std::to_string(options.tcp_port) + " of " +
                   options.peer + "; start measure --serve there");
}

void serve(const Device& device, const Options& options) {
  const Descriptor listener = open_socket(nullptr, options.tcp_port, [](int socket, const addrinfo& at) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    return ::bind(socket, at.ai_addr, at.ai_addrlen) == 0 && ::listen(socket, 1) == 0;
  });
  if (!listener)
    throw UsageError("--tcp-port: port " + std::to_string(options.tcp_port) + " is taken or not allowed");
  std::printf("Waiting on port %d for measure --peer.\n", options.tcp_port);
  const Line line{Descriptor(::accept(listener.get(), nullptr, nullptr))};
  while (const std::optional<std::string> request = line.hear()) serve_request(device, line, *request);
}

}  // namespace hcasim::measure
