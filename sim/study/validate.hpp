#pragma once

#include <filesystem>
#include <vector>

#include "analysis/findings.hpp"
#include "study/scenario.hpp"

namespace smsim {

/// How many recorded blocks of the first launch the dispatcher's state is inferred from.
inline constexpr int kStateBlocks = 16;

/// Simulates captures and compares them with what the hardware did. Each path is a capture folder
/// (workload.yaml, blocks.csv, and perhaps rerun1.csv), or has such folders or logs of
/// cuda_scheduling_examiner somewhere below it.
Validation validate(const std::vector<std::filesystem::path>& paths, const LoadOptions& options,
                    bool step_by_step);

}  // namespace smsim
