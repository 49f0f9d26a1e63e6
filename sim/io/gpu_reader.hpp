#pragma once

#include "arch/gpu.hpp"
#include "io/node.hpp"

namespace smsim {

/// Reads and checks the document of a GpuConfig.
Gpu read_gpu(const Node& document);

}  // namespace smsim
