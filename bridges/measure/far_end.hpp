#pragma once

#include "bridges/measure/end.hpp"

namespace hcasim::measure {

/// The other end of the connections that are measured.
class FarEnd {
 public:
  virtual ~FarEnd() = default;
  /// Sets an end up and connects it. That lasts until `release`.
  virtual EndAddress set_up(const EndPlan& plan, const EndAddress& near) = 0;
  virtual void release() = 0;
  /// For whoever waits for an answer to call meanwhile.
  virtual void let_answer() {}
};

/// On the same port, and run by the same thread.
class LoopbackEnd final : public FarEnd {
 public:
  explicit LoopbackEnd(const Device& device) : device_(device) {}

  EndAddress set_up(const EndPlan& plan, const EndAddress& near) override {
    end_.emplace(device_, plan).connect(near);
    return end_->address();
  }
  void release() override { end_.reset(); }
  void let_answer() override { end_->answer(); }

 private:
  const Device& device_;
  std::optional<End> end_;
};

/// That of `measure --serve` on `--peer`. Throws UsageError if it cannot be reached.
std::unique_ptr<FarEnd> call_peer(const Options& options);
/// Is the far end for the first that calls, until that hangs up.
void serve(const Device& device, const Options& options);

/// A near end that is connected to a far one, for as long as this lives.
class Connection {
 public:
  Connection(const Device& device, FarEnd& far, const EndPlan& near_plan, const EndPlan& far_plan)
      : near(device, near_plan), far_(&far) {
    near.connect(far.set_up(far_plan, near.address()));
  }

  End near;

 private:
  struct Release {
    void operator()(FarEnd* far) const { far->release(); }
  };

  std::unique_ptr<FarEnd, Release> far_;
};

}  // namespace hcasim::measure
