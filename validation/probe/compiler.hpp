#pragma once

#include <map>
#include <string>
#include <vector>

#include "probe/cuda.hpp"
#include "probe/device.hpp"

namespace smsim::probe {

/// One loaded copy of a kernel. Function attributes belong to the copy, so launches that differ in them need
/// one each.
class Function {
 public:
  Function(const std::vector<char>& cubin, const char* name);

  [[nodiscard]] const void* handle() const { return kernel_; }
  [[nodiscard]] cudaFuncAttributes attributes() const;
  void set(cudaFuncAttribute attribute, int value) const;

 private:
  Owned<cudaLibrary_t, cudaLibraryUnload> library_;
  cudaKernel_t kernel_ = nullptr;
};

/// Compiles CUDA C++ for the GPU at hand with NVRTC, each source once.
class Compiler {
 public:
  explicit Compiler(const Device& device) : architecture_("--gpu-architecture=" + device.generation()) {}

  Function load(const std::string& source, const char* name);

 private:
  [[nodiscard]] std::vector<char> compile(const std::string& source) const;

  std::string architecture_;
  std::map<std::string, std::vector<char>> cubins_;  // by source
};

}  // namespace smsim::probe
