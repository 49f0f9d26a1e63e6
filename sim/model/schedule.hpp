#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/ids.hpp"
#include "base/sm_set.hpp"
#include "base/time.hpp"
#include "model/sm.hpp"
#include "warp/warp_stats.hpp"

// What a run found, as plain data. Its size follows the operations, not the blocks.
namespace smsim {

enum class Cause : std::uint8_t {
  kStreamOrder,
  kEvent,
  kLegacyStream,
  kChannel,  ///< an unrelated operation is stuck ahead of it in a shared channel
  kCopyEngine,
  kResidentKernels,  ///< the GPU tracks no more kernels
  kHeadOfLine,       ///< an earlier kernel still has blocks to place
  kPriority,         ///< a more urgent kernel still has blocks to place
  kResources,        ///< other kernels' blocks leave no room
  kOwnBlocks,        ///< its earlier blocks fill its SMs: it runs in waves
};

/// A stretch of time in which an operation, or the rest of a kernel's blocks, could not start.
struct Wait {
  Cause cause = Cause::kStreamOrder;
  OpId culprit = kNone;
  Time from{};
  Time to{};
  bool started = false;  ///< some of its blocks had been placed
  int others = 0;        ///< in a queue: how many times another kernel than the culprit was at the head
  std::optional<Shortage> shortage{};  ///< with kResources and kOwnBlocks, on the SM that came closest

  [[nodiscard]] Time length() const { return to - from; }
};

struct OpRecord {
  Time issued = Time::never();  ///< when the host's call returned
  Time start = Time::never();
  Time end;
  bool finished = false;
  SmSet sms;
  std::vector<Wait> waits;           ///< in order of time, without overlap
  std::shared_ptr<WarpStats> warps;  ///< if it is a kernel with a program
};

/// Indexed by OpId.
using Schedule = std::vector<OpRecord>;

}  // namespace smsim
