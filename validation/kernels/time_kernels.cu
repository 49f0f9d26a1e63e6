// Times the kernels, and prints times.csv: the median over launches that follow each other in a stream, less
// the same for an empty kernel, which is the gap between launches.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "kernels.cu"

namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void empty() {}

// Keeps the GPU busy while the host queues launches, so that the host's pace is not measured.
__global__ void hold(long long cycles) {
  for (const long long begin = clock64(); clock64() - begin < cycles;) {
  }
}

double nanoseconds_per_launch(const std::function<void()>& launch) {
  constexpr int kLaunches = 50;
  cudaEvent_t begin = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&begin));
  check(cudaEventCreate(&end));
  std::vector<float> rounds(9);
  for (float& milliseconds : rounds) {
    hold<<<1, 1>>>(2'000'000);
    launch();
    check(cudaEventRecord(begin));
    for (int i = 0; i < kLaunches; ++i) launch();
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    check(cudaGetLastError());
    check(cudaEventElapsedTime(&milliseconds, begin, end));
  }
  std::sort(rounds.begin(), rounds.end());
  return rounds[rounds.size() / 2] * 1e6 / kLaunches;
}

// One cycle through `bytes`, a cache line at a time, with each block starting at another point of it.
void make_chain(void* next, void* places, std::size_t bytes, int blocks) {
  std::vector<unsigned> order(bytes / 128);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  std::vector<unsigned> chain(bytes / 4);
  for (std::size_t i = 0; i < order.size(); ++i) chain[order[i] * 32] = order[(i + 1) % order.size()] * 32;
  std::vector<unsigned> starts;
  for (int block = 0; block < blocks; ++block) starts.push_back(order[order.size() / blocks * block] * 32);
  check(cudaMemcpy(next, chain.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(places, starts.data(), starts.size() * 4, cudaMemcpyHostToDevice));
}

}  // namespace

int main() {
  constexpr std::size_t kBytes = std::size_t{1} << 30;
  float* buffers[3];
  for (float*& buffer : buffers) {
    check(cudaMalloc(&buffer, kBytes));
    check(cudaMemset(buffer, 0x11, kBytes));
  }
  float* const a = buffers[0];
  float* const b = buffers[1];
  float* const c = buffers[2];
  hold<<<1, 1>>>(1'000'000'000);  // until the clocks are up
  const double gap = nanoseconds_per_launch([] { empty<<<1, 32>>>(); });
  std::printf("workload,ns\n");
  for (const bool large : {false, true}) {
    const auto time = [&](const char* name, const std::function<void()>& launch) {
      std::printf("%s-%s,%.0f\n", name, large ? "large" : "small", nanoseconds_per_launch(launch) - gap);
    };
    const int side = large ? 8192 : 1024;
    const int n = large ? 1024 : 256;
    time("saxpy", [&] { saxpy<<<side * side / 256, 256>>>(2, a, b); });
    time("reduction", [&] { reduction<<<1024, 256>>>(a, b, large ? 128 : 2); });
    time("stencil", [&] { stencil<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(a + 32, b, side); });
    time("transpose", [&] { transpose<<<dim3(side / 32, side / 32), dim3(32, 8)>>>(a, b, side); });
    time("sgemm", [&] { sgemm<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n); });
    time("tensor_gemm", [&] {
      tensor_gemm<<<dim3(n / 32, n / 32), 128>>>(reinterpret_cast<__half*>(a), reinterpret_cast<__half*>(b),
                                                 c, 2 * n);
    });
    time("softmax", [&] { softmax<<<side * side / 512 / 8, 256>>>(a, b); });
    make_chain(a, b, large ? kBytes : 8 << 20, 32);
    time("pointer_chase", [&] {
      pointer_chase<<<32, 32>>>(reinterpret_cast<unsigned*>(a), reinterpret_cast<unsigned*>(b), 1000);
    });
    check(cudaMemset(a, 0x11, kBytes));
  }
}
