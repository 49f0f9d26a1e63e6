#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "probe/runner.hpp"
#include "study/random_workload.hpp"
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

struct CheckFlags {
  LoadOptions load;
  std::string out;
  int count = 10;
  int seed = 1;
};

/// `smsim-probe check`: generates, records, simulates and compares. Returns the report.
std::string check_command(const CheckFlags& flags);

}  // namespace smsim::probe
