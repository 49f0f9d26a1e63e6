#pragma once

#include <string>
#include <vector>

#include "probe/kernel_cache.hpp"

namespace smsim::probe {

/// Warnings about whatever would make records misleading. Finding out keeps the GPU busy for a moment, which
/// also brings its clocks up before the first record.
std::vector<std::string> check_conditions(KernelCache& kernels);

}  // namespace smsim::probe
