#include "base/params/schema.hpp"
#include "testbench/configure.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

ParamKind kind_in(const Schema& schema, std::string_view name) {
  return schema.specs()[schema.index_of(name, {})].kind;
}

}  // namespace

TEST_CASE("a parameter's kind follows from its unit, unless its declaration names another") {
  const Schema schema = schema_of([](ParamReader& p) {
    p.as(ParamKind::setting).time("step", "");
    p.time("delay", "");
    p.rate("speed", "");
    p.period("clock", "");
    p.size("buffer", "", {0, 1});
    p.count("entries", "", {0, 1});
    p.fraction("chance", "");
    p.flag("switch", "");
    p.as(ParamKind::workload).text("pattern", "");
    p.distribution("pause", "", Dimension::time, 1);
  });
  CHECK(kind_in(schema, "step") == ParamKind::setting);
  CHECK(kind_in(schema, "delay") == ParamKind::cost);
  CHECK(kind_in(schema, "speed") == ParamKind::rate);
  CHECK(kind_in(schema, "clock") == ParamKind::rate);
  CHECK(kind_in(schema, "buffer") == ParamKind::size);
  CHECK(kind_in(schema, "entries") == ParamKind::size);
  CHECK(kind_in(schema, "chance") == ParamKind::share);
  CHECK(kind_in(schema, "switch") == ParamKind::choice);
  CHECK(kind_in(schema, "pattern") == ParamKind::workload);
  CHECK(kind_in(schema, "pause") == ParamKind::cost);
}

TEST_CASE("bytes of overhead are costs, and what only steers the simulation is a setting") {
  const std::shared_ptr<const Schema> schema = parameter_schema();
  CHECK(kind_in(*schema, "bus.packet_overhead") == ParamKind::cost);
  CHECK(kind_in(*schema, "link.packet_overhead") == ParamKind::cost);
  CHECK(kind_in(*schema, "adapter.pci_device") == ParamKind::choice);
  CHECK(kind_in(*schema, "workload.seed") == ParamKind::workload);
  for (const ParamSpec& spec : schema->specs()) {
    CAPTURE(spec.name);
    if (spec.name.starts_with("sim.")) CHECK(spec.kind == ParamKind::setting);
  }
}

}  // namespace hcasim
