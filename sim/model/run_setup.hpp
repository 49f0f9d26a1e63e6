#pragma once

#include <functional>
#include <vector>

#include "model/dealer.hpp"
#include "model/observer.hpp"
#include "warp/observer.hpp"

namespace smsim {

struct RunSetup {
  DispatcherState state{};
  std::vector<BlockObserver*> observers{};
  WarpObserver* warp_observer = nullptr;
  IssueLog* issue_log = nullptr;            ///< implies `exact`
  std::function<void(Time)> on_progress{};  ///< told the simulated time, often
  bool exact = false;                       ///< take no shortcuts
  bool every_cycle = false;                 ///< not even over idle cycles
  OpId until_end_of = kNone;                ///< end the run early, once this operation has finished
};

}  // namespace smsim
