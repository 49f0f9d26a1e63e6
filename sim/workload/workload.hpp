#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/random.hpp"
#include "base/shape.hpp"
#include "base/sm_set.hpp"
#include "base/time.hpp"
#include "workload/program.hpp"

// What the host asks of the GPU, as plain data.
namespace smsim {

/// How long each block of a kernel stays on its SM.
struct BlockTimes {
  Time least{};
  Time most{};
  std::vector<Time> listed{};  ///< one per block; when empty, times are uniform from `least` to `most`

  static BlockTimes fixed(Time each) { return {each, each}; }
  /// With Workload::draws_of(), a block's time depends on nothing but seed, launch and block.
  [[nodiscard]] Time of(BlockId block, const Random& draws) const {
    if (!listed.empty()) return listed[static_cast<std::size_t>(block)];
    if (least == most) return least;
    // Whole nanoseconds, which is all that the probe can be asked for.
    return least +
           Time::from_ns(draws.between_at(static_cast<std::uint64_t>(block), 0, (most - least).ps() / 1000));
  }
};

struct Kernel {
  Dim3 grid{};
  Dim3 block{};
  Dim3 cluster{};  ///< only its size, which is in `shape`, matters to the scheduler
  BlockShape shape{};
  BlockTimes duration{};
  std::shared_ptr<const Program> program{};  ///< instead of a duration
  std::string spin_until{};  ///< its blocks hold their SMs until the kernel of this name has finished
};

enum class CopyDirection : std::uint8_t { kToDevice, kToHost, kOnDevice };

struct Copy {
  CopyDirection direction = CopyDirection::kToDevice;
  std::int64_t bytes = 0;
  std::optional<Time> duration{};  ///< absent: from the size
};

/// The host waits for the call's stream, or for all of them.
struct Sync {
  bool whole_device = false;
};

/// The host is busy with something else.
struct HostWork {
  Time duration;
};

/// One entry of the workload's list.
struct Call {
  std::string name{};  ///< empty: numbered
  std::variant<Kernel, Copy, Sync, HostWork> action{};
  StreamId stream = 0;
  std::vector<std::string> after{};
  Location where{};
};

/// One execution of a call; repeats share the call.
struct Op {
  int call = 0;
  int launch = kNone;        ///< numbers the kernel launches from 0
  std::optional<Time> at{};  ///< when the call returns
};

struct Partition {
  std::string name;
  std::vector<SmId> sms;
  int count = 0;  ///< what was asked of the driver, if it is a green context
};

inline constexpr std::string_view kDefaultStream = "default";

struct Stream {
  std::string name;
  int priority = 0;  ///< lower is more urgent
  int partition = kNone;
  bool legacy = false;        ///< the legacy default stream
  bool non_blocking = false;  ///< ignores the legacy default stream
};

struct Workload {
  std::uint64_t seed = 0;
  std::vector<Partition> partitions;
  std::vector<Stream> streams;
  std::vector<Call> calls;
  std::vector<Op> ops;                ///< in the order the host makes the calls
  std::vector<std::string> warnings;  ///< about what its reader had to assume

  [[nodiscard]] const Call& call_of(OpId op) const { return calls[ops[op].call]; }
  [[nodiscard]] const Stream& stream_of(OpId op) const { return streams[call_of(op).stream]; }
  /// Null if the operation is something else.
  [[nodiscard]] const Kernel* kernel_of(OpId op) const { return std::get_if<Kernel>(&call_of(op).action); }
  [[nodiscard]] std::string name_of(OpId op) const;
  /// What BlockTimes::of() draws from.
  [[nodiscard]] Random draws_of(OpId op) const {
    return Random(seed, static_cast<std::uint64_t>(ops[op].launch));
  }
  /// The SMs of a partition, or all `sms` for kNone.
  [[nodiscard]] SmSet sms_of(int partition, int sms) const {
    return partition == kNone ? SmSet::first(sms) : SmSet(partitions[partition].sms);
  }
  [[nodiscard]] OpId op_count() const { return static_cast<OpId>(ops.size()); }
  /// The operations that launch kernels, indexed by launch number.
  [[nodiscard]] std::vector<OpId> launches() const;
  [[nodiscard]] std::int64_t total_blocks() const;
  [[nodiscard]] bool has_programs() const;
};

}  // namespace smsim
