#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "arch/gpu.hpp"
#include "io/gpu_config.hpp"
#include "io/limits.hpp"
#include "workload/workload.hpp"

namespace smsim {

/// A workload and the GPU that it was read for: all that a simulation needs.
struct Scenario {
  Gpu gpu;
  Workload workload;
};

struct LoadOptions {
  std::string arch{};                   ///< a name or a file; empty: the workload's own
  std::vector<std::string> settings{};  ///< KEY=VALUE, as for --set
  Limits limits{};
};

Scenario load_scenario(const std::filesystem::path& input, const LoadOptions& options);
/// The same from a document. Paths in it are relative to `folder`.
Scenario load_scenario(Node document, const std::filesystem::path& folder, const LoadOptions& options);

/// The GPU in `options.arch`, with the settings, which must all be for the GPU.
GpuConfig load_gpu_config(const LoadOptions& options);
Gpu load_gpu(const LoadOptions& options);

}  // namespace smsim
