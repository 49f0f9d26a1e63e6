#pragma once

#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <type_traits>
#include <vector>

#include <cuda.h>
#include <cuda_runtime_api.h>

// Checked calls and owned handles.
namespace smsim::probe {

/// Each throws a RunError that names the call's place and CUDA's reason.
void check(cudaError_t status, std::source_location place = std::source_location::current());
void check(CUresult status, std::source_location place = std::source_location::current());
/// For destructors, which cannot throw: a failure is printed.
void check_release(cudaError_t status) noexcept;

/// A driver function, reached through the runtime so that the probe need not link to the driver. Null if the
/// driver is too old for it.
void* find_driver_function(const char* name);
template <class Function>
Function* driver_function(const char* name) {
  return reinterpret_cast<Function*>(find_driver_function(name));
}

template <auto kRelease>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    check_release(kRelease(handle));
  }
};
template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using OwnedStream = Owned<cudaStream_t, cudaStreamDestroy>;
using OwnedEvent = Owned<cudaEvent_t, cudaEventDestroy>;
using PinnedMemory = Owned<void*, cudaFreeHost>;

/// An array in device memory, zeroed.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t size) : size_(size) {
    if (size == 0) return;
    void* memory = nullptr;
    check(cudaMalloc(&memory, size * sizeof(T)));
    memory_.reset(memory);
    clear();
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    if (size_ > 0) check(cudaMemcpy(data(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  void clear() const {
    if (size_ > 0) check(cudaMemset(data(), 0, size_ * sizeof(T)));
  }
  [[nodiscard]] std::vector<T> fetch() const {
    std::vector<T> values(size_);
    if (size_ > 0) check(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_ = 0;
  Owned<void*, cudaFree> memory_;
};

}  // namespace smsim::probe
