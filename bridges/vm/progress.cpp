#include "bridges/vm/progress.hpp"

#include <cstdio>
#include <iterator>
#include <sstream>
#include <utility>

namespace hcasim::vm {
namespace {

void pass_on(const std::string& text, std::FILE* stream) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

std::string Progress::Lines::take_whole() {
  unfinished.append(std::istreambuf_iterator<char>(file), {});
  std::string whole = unfinished.substr(0, unfinished.rfind('\n') + 1);
  unfinished.erase(0, whole.size());
  return whole;
}

Progress::Progress(const Emulator& guest)
    : guest_(guest),
      events_{std::ifstream(guest.exchange() / "events")},
      output_{std::ifstream(guest.exchange() / "out")},
      errors_{std::ifstream(guest.exchange() / "err")} {}

void Progress::read(Time now) {
  pass_on(output_.take_whole(), stdout);
  pass_on(errors_.take_whole(), stderr);
  std::istringstream events(events_.take_whole());
  for (std::string event, detail; events >> event && std::getline(events, detail);) {
    detail.erase(0, 1);
    last_sign_of_life_ = now;
    if (event == "failed") guest_.fail("could not start, as " + detail);
    if (event == "reached") waiting_at_ = detail;
    if (event == "started") started_ = true;
    if (event == "ended") status_ = std::stoi(detail);
  }
}

void Progress::finish() {
  pass_on(std::exchange(output_.unfinished, {}), stdout);
  pass_on(std::exchange(errors_.unfinished, {}), stderr);
}

void Progress::let_pass() { write_file(guest_.exchange() / std::exchange(waiting_at_, {}), ""); }

}  // namespace hcasim::vm
