#include "cli/progress.hpp"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.hpp"
#include "base/units.hpp"

namespace smsim {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPause{500};
constexpr const char* kEraseLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::int64_t blocks, RunSetup& setup) : blocks_(blocks), next_(Clock::now() + kPause) {
  if (::isatty(STDERR_FILENO) == 0) return;
  setup.observers.push_back(this);
  setup.on_progress = [this](Time now) { show(now); };
}

Progress::~Progress() {
  if (shown_) (void)std::fputs(kEraseLine, stderr);
}

void Progress::block_ended(const BlockRun& run) {
  constexpr std::int64_t kBlocksPerLook = 4096;  // at the clock, which costs as much as a block
  if (++ended_ % kBlocksPerLook == 0) show(run.end);
}

void Progress::show(Time now) {
  if (Clock::now() < next_) return;
  next_ = Clock::now() + kPause;
  shown_ = true;
  fmt::print(stderr, "{}simulated {}; {} of {} done", kEraseLine, format_time(now), with_commas(ended_),
             count_of(blocks_, "block"));
}

}  // namespace smsim
