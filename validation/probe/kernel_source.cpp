#include "probe/kernel_source.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace smsim::probe {
namespace {

// One thread keeps the time while the others sleep at a barrier, so that crowded blocks do not slow each
// other. The log lies in global memory: recording takes no shared memory, and so cannot change the occupancy.
constexpr std::string_view kSource = R"(
typedef unsigned long long u64;
struct BlockLog { u64 start, end; unsigned sm; };
struct WarpLog { long long start, end; unsigned slot; };
struct Arguments {
  BlockLog* log; const long long* durations; long long duration;
  unsigned* finished; const volatile unsigned* awaited; long long awaited_blocks; volatile float* ballast;
  WarpLog* warps;
};

__device__ u64 now() { u64 ns; asm volatile("mov.u64 %0, %globaltimer;" : "=l"(ns)); return ns; }
__device__ unsigned sm_id() { unsigned id; asm volatile("mov.u32 %0, %smid;" : "=r"(id)); return id; }

__device__ unsigned warp_slot() { unsigned id; asm volatile("mov.u32 %0, %warpid;" : "=r"(id)); return id; }
__device__ u64 block_index() { return blockIdx.x + gridDim.x * (blockIdx.y + (u64)gridDim.y * blockIdx.z); }
__device__ unsigned thread_index() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
__device__ WarpLog* warp_log(const Arguments& a) {
  return a.warps + block_index() * ((blockDim.x * blockDim.y * blockDim.z + 31) / 32) + thread_index() / 32;
}

// A word of shared memory that holds its own address, for loads to depend on each other.
__device__ unsigned self_pointing_cell() {
  extern __shared__ unsigned cells[];
  const unsigned address = __cvta_generic_to_shared(cells);
  cells[0] = address;
  return address;
}

// A step of the timer beyond this is time spent switched out.
constexpr unsigned kLongestStep = 100000;
constexpr unsigned kLongestStandstill = 1u << 24;  // readings
constexpr long long kLongestWait = 2000000000;

// All that can be done before the spin is, so that the block leaves the SM right after its last reading.
__device__ void hold_sm(const Arguments& a, u64 start) {
  const u64 block = block_index();
  BlockLog* log = a.log + block;
  log->start = start;
  log->sm = sm_id();
  long long left = a.durations ? a.durations[block] : a.duration;
  u64 last = start;
  unsigned standstill = 0;
  const auto tick = [&] {
    const unsigned step = now() - last;
    left -= step < kLongestStep ? step : 1;
    standstill = step ? 0 : standstill + 1;
    last += step;
    return standstill < kLongestStandstill;
  };
  if (a.awaited) {
    while (*a.awaited < a.awaited_blocks && left > -kLongestWait && tick()) {}
    if (*a.awaited < a.awaited_blocks) return;
  }
  if (a.finished) {
    while (left > 0 && tick()) {}
    atomicAdd(a.finished, 1);
  }
  while (left > 0 && tick()) {}
  if (left <= 0) log->end = last;
}

extern "C" __global__ void __maxnreg__(REGISTERS) probe(const __grid_constant__ Arguments a) {
  const u64 start = now();
  if (a.ballast) {
    float live[BALLAST];
#pragma unroll
    for (int i = 0; i < BALLAST; ++i) live[i] = a.ballast[i];
    asm volatile("bar.sync %0;" ::"n"(LAST_BARRIER) : "memory");
#pragma unroll
    for (int i = 0; i < BALLAST; ++i) a.ballast[i] = live[i];
    return;
  }
  BODY
}
)";

constexpr std::string_view kHold = R"(
  if (a.warps) *warp_log(a) = {clock64(), 0, warp_slot()};
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) hold_sm(a, start);
  __syncthreads();
  if (a.warps) warp_log(a)->end = clock64();
)";

// The operands come from the arguments, so that the compiler cannot fold them.
constexpr std::string_view kProgramPreamble = R"(
  const unsigned zero = a.duration;
  const unsigned bits = zero + threadIdx.x;
  const float seed = bits;
  const double wide = seed;
  long long began = 0;
  BlockLog* log = a.log + block_index();
  if (thread_index() == 0) { log->start = start; log->sm = sm_id(); }
#define start() began = clock64()
#define finish(sum) \
  if (__float_as_uint(sum) == zero + 1) log->sm = sm_id(); \
  if (a.warps) *warp_log(a) = {began, clock64(), warp_slot()}; \
  if (thread_index() % 32 == 0) atomicMax(&log->end, now()); \
  if (a.finished) { __syncthreads(); if (thread_index() == 0) atomicAdd(a.finished, 1); }
)";

}  // namespace

std::string kernel_source(const Kernel& kernel, int ballast) {
  constexpr int kFewestRegisters = 24;  // the compiler accepts no lower cap
  constexpr int kMostRegisters = 255;
  std::string source(kSource);
  constexpr std::string_view kPlace = "BODY";
  source.replace(
      source.find(kPlace), kPlace.size(),
      kernel.program ? std::string(kProgramPreamble) + program_source(kernel) : std::string(kHold));
  return fmt::format("#define REGISTERS {}\n#define BALLAST {}\n#define LAST_BARRIER {}\n{}",
                     std::clamp(kernel.shape.registers, kFewestRegisters, kMostRegisters),
                     std::max(ballast, 1), std::max(kernel.shape.barriers - 1, 0), source);
}

}  // namespace smsim::probe
