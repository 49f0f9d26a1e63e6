#include "probe/compiler.hpp"

#include <array>

#include <fmt/core.h>
#include <nvrtc.h>

#include "base/error.hpp"

namespace smsim::probe {
namespace {

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw RunError(fmt::format("NVRTC failed: {}", nvrtcGetErrorString(status)));
}

struct ProgramCloser {
  void operator()(nvrtcProgram program) const { (void)nvrtcDestroyProgram(&program); }
};

}  // namespace

Function::Function(const std::vector<char>& cubin, const char* name) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  library_.reset(library);
  check(cudaLibraryGetKernel(&kernel_, library, name));
}

cudaFuncAttributes Function::attributes() const {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, handle()));
  return attributes;
}

void Function::set(cudaFuncAttribute attribute, int value) const {
  check(cudaKernelSetAttributeForDevice(kernel_, attribute, value, 0));
}

Function Compiler::load(const std::string& source, const char* name) {
  auto found = cubins_.find(source);
  if (found == cubins_.end()) found = cubins_.emplace(source, compile(source)).first;
  return {found->second, name};
}

std::vector<char> Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "probe.cu", 0, nullptr, nullptr));
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, ProgramCloser> owner(program);
  const std::array options{architecture_.c_str()};
  std::size_t size = 0;
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    check_nvrtc(nvrtcGetProgramLogSize(program, &size));
    std::string log(size, '\0');
    check_nvrtc(nvrtcGetProgramLog(program, log.data()));
    throw RunError(fmt::format("NVRTC could not compile a kernel with {}:\n{}", architecture_, log.c_str()));
  }
  check_nvrtc(nvrtcGetCUBINSize(program, &size));
  std::vector<char> cubin(size);
  check_nvrtc(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

}  // namespace smsim::probe
