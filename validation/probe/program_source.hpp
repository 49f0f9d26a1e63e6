#pragma once

#include <cstdint>
#include <string>

#include "workload/workload.hpp"

namespace smsim::probe {

/// Declared again in the generated source.
struct WarpLog {
  std::int64_t start;  ///< the SM's own clock
  std::int64_t end;
  std::uint32_t slot;
};

/// The CUDA C++ statements that execute the kernel's program. What cannot be generated is an InputError
/// that names it.
std::string program_source(const Kernel& kernel);

}  // namespace smsim::probe
