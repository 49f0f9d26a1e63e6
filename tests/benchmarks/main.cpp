// Times whole runs of smsim against a bare heap, measured in the same process. docs/speed.md has the method.
#include <algorithm>
#include <chrono>
#include <functional>
#include <queue>

#include <fmt/core.h>

#include "base/random.hpp"
#include "cli/program.hpp"
#include "process.hpp"

namespace smsim::test {
namespace {

constexpr int kRounds = 5;
constexpr int kMillion = 1'000'000;

/// The least that any event-driven simulator does per block: one pop and one push, with a full H100 of
/// blocks.
double bare_heap_seconds() {
  constexpr int kResident = 1056;
  Random random(1);
  const auto length = [&] { return random.between(5000, 15000); };
  std::priority_queue<std::int64_t, std::vector<std::int64_t>, std::greater<>> heap;
  for (int i = 0; i < kResident; ++i) heap.push(length());
  const auto begin = std::chrono::steady_clock::now();
  for (int i = 0; i < 10 * kMillion; ++i) {
    const std::int64_t now = heap.top();
    heap.pop();
    heap.push(now + length());
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - begin;
  return heap.top() > 0 ? taken.count() : 0;  // using the result keeps the loop
}

std::string workload(int kernels, int blocks) {
  std::string text = fmt::format("arch: h100-sxm\nkernels:\n- repeat: {}\n  kernels:\n", kernels / 4);
  for (int stream = 0; stream < 4; ++stream) {
    text += fmt::format("  - {{stream: s{}, grid: {}, block: 256, duration: {{min: 5us, max: 15us}}}}\n",
                        stream, blocks);
  }
  return text;
}

struct Case {
  std::string title;
  std::vector<std::string> arguments;
  double seconds = 1e9;
  std::int64_t peak_bytes = 0;
};

int benchmark() {
  TemporaryFolder folder;
  const auto run_of = [&](int kernels, int blocks) {
    return std::vector<std::string>{
        SMSIM_PROGRAM, "run",
        folder.write(fmt::format("{}x{}.yaml", kernels, blocks), workload(kernels, blocks))};
  };
  std::vector<Case> cases{
      {"10 million blocks in 100 kernels", run_of(100, 100'000)},
      {"the same, writing --blocks", run_of(100, 100'000)},
      {"ten times the blocks", run_of(100, kMillion)},
      {"10,000 kernels of 100 blocks", run_of(10'000, 100)},
      {"ten times the kernels", run_of(100'000, 100)},
      {"a small workload", {SMSIM_PROGRAM, "run", SMSIM_SOURCE_DIR "/workloads/registers.yaml"}}};
  cases[1].arguments.insert(cases[1].arguments.end(), {"--blocks", folder.path("blocks.csv")});
  // The best of several rounds, interleaved so that a slow spell of the machine hits all alike.
  double heap = 1e9;
  for (int round = 0; round < kRounds; ++round) {
    heap = std::min(heap, bare_heap_seconds());
    for (Case& one : cases) {
      const Outcome outcome = run_process(one.arguments);
      if (outcome.status != 0) throw std::runtime_error(one.title + ": " + outcome.err);
      one.seconds = std::min(one.seconds, outcome.seconds);
      one.peak_bytes = std::max(one.peak_bytes, outcome.peak_bytes);
    }
  }
  print(fmt::format("{:<36}{:>9}{:>10}{:>9}\n{:<36}{:>9.3f}\n", "", "seconds", "x heap", "peak MB",
                    "bare heap, 10 million pops and pushes", heap));
  for (const Case& one : cases) {
    print(fmt::format("{:<36}{:>9.3f}{:>10.2f}{:>9.0f}\n", one.title, one.seconds, one.seconds / heap,
                      static_cast<double>(one.peak_bytes) / 1e6));
  }
  print(fmt::format(
      "\nTen times the blocks costs {:.1f} times the time; ten times the kernels, {:.1f} times.\n",
      cases[2].seconds / cases[0].seconds, cases[4].seconds / cases[3].seconds));
  return 0;
}

}  // namespace
}  // namespace smsim::test

int main() { return smsim::run_program("smsim-benchmark", smsim::test::benchmark); }
