#pragma once

#include <vector>

#include "model/dealer.hpp"
#include "model/observer.hpp"

namespace smsim {

struct RunSetup {
  DispatcherState state{};
  std::vector<BlockObserver*> observers{};
  bool exact = false;         ///< take no shortcuts
  OpId until_end_of = kNone;  ///< end the run early, once this operation has finished
};

}  // namespace smsim
