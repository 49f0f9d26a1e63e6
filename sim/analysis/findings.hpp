#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/agreement.hpp"
#include "analysis/step_by_step.hpp"
#include "base/ids.hpp"

// What the studies find and the reports show.
namespace smsim {

/// One change that lets two kernels overlap, and what a simulation with it gave.
struct Suggestion {
  OpId waiter = kNone;
  OpId culprit = kNone;
  std::string change;   ///< in words: "with 64 registers per thread in b instead of 96"
  std::string setting;  ///< the same for --set
  Time start{};         ///< of the waiter
  Time makespan{};
};

struct Suggestions {
  std::vector<Suggestion> found;
  bool complete = true;  ///< false if the search stopped to save time
};

/// One capture against its simulation.
struct CaseResult {
  std::string folder;
  std::string gpu;
  std::int64_t blocks = 0;
  Agreement with_state{};            ///< the dispatcher's state is inferred from the first blocks
  Agreement without_state{};         ///< it is the default
  std::optional<Agreement> rerun{};  ///< the hardware against itself
  std::optional<Divergence> divergence{};
  std::string diverging_kernel{};
  std::optional<StepScores> steps{};
};

struct Validation {
  std::vector<CaseResult> cases;
  Agreement with_state{};
  Agreement without_state{};
  std::optional<Agreement> rerun{};
  int reruns = 0;
  std::optional<StepScores> steps{};
};

}  // namespace smsim
