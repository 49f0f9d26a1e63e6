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
  std::string warps;
  std::string out;
  int repeats = 1;
};

/// `smsim-probe run`.
void record_command(const RecordFlags& flags);

}  // namespace smsim::probe
