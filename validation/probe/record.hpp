#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "probe/runner.hpp"
#include "study/scenario.hpp"

namespace smsim::probe {

struct RecordFlags {
  std::vector<std::string> workloads;
  LoadOptions load;
  std::string blocks;
  std::string out;
  int repeats = 1;
};

/// `smsim-probe run`.
void record_command(const RecordFlags& flags);

/// Runs the scenario `repeats` times, and writes the first run and the reruns as a capture folder.
void record_capture(const Scenario& scenario, const std::string& arch, int repeats, KernelCache& kernels,
                    const std::filesystem::path& folder);

}  // namespace smsim::probe
