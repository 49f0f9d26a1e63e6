#pragma once

#include <map>
#include <string>

#include "probe/compiler.hpp"
#include "probe/kernel_source.hpp"

namespace smsim::probe {

/// A kernel that is ready to launch.
struct LoadedKernel {
  Function function;
  int registers = 0;  ///< what the compiler really gave it
};

/// Builds the GPU code for a workload's kernels, and keeps it for later workloads.
class KernelCache {
 public:
  explicit KernelCache(const Device& device) : device_(device), compiler_(device) {}

  const LoadedKernel& get(const Kernel& kernel);
  [[nodiscard]] const Device& device() const { return device_; }
  Compiler& compiler() { return compiler_; }

 private:
  LoadedKernel build(const Kernel& kernel);

  const Device& device_;
  Compiler compiler_;
  std::map<std::string, LoadedKernel> loaded_;
};

/// Launches `kernel` as its description says. Returns CUDA's verdict.
cudaError_t launch(const Kernel& kernel, const LoadedKernel& code, KernelArguments arguments,
                   cudaStream_t stream);

}  // namespace smsim::probe
