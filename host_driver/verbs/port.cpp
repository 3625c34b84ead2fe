#include "host_driver/verbs/port.hpp"

namespace hcasim {
namespace {

template <typename Answer>
Result<Answer> get_attribute(Driver& driver, std::uint8_t port, const Mad& request) {
  Result<Mad> answer = ask_agent(driver, port, request);
  if (!answer) return answer.error();
  return decode<Answer>(answer->data);
}

}  // namespace

Result<Mad> ask_agent(Driver& driver, std::uint8_t port, const Mad& request) {
  constexpr std::uint8_t checks_no_keys = 3;
  Encoded<Mad> bytes{};
  const Errno error =
      driver.commands().run({Opcode::MAD_IFC, port, checks_no_keys}, encode(request), bytes).error();
  if (error != Errno::ok) return error;
  const auto answer = decode<Mad>(bytes);
  if (answer.status != ManagementStatus::ok) return Errno::einval;
  return answer;
}

Result<PortInfo> query_port(Driver& driver, std::uint8_t port) {
  return get_attribute<PortInfo>(driver, port, {.attribute = Attribute::port_info, .modifier = port});
}

Result<PortCounters> query_port_counters(Driver& driver, std::uint8_t port) {
  return get_attribute<PortCounters>(driver, port,
                                     {.management_class = ManagementClass::performance,
                                      .attribute = Attribute::port_counters,
                                      .data = encode(PortCounters{.port = port})});
}

}  // namespace hcasim
