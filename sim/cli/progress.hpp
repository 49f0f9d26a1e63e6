#pragma once

#include <chrono>
#include <cstdint>

#include "model/run_setup.hpp"

namespace smsim {

/// One line on standard error, if that is a terminal and the run takes over half a second. It is erased at
/// the end.
class Progress : public BlockObserver {
 public:
  Progress(std::int64_t blocks, RunSetup& setup);
  Progress(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress() override;

  void block_ended(const BlockRun& run) override;

 private:
  void show(Time now);

  std::int64_t blocks_;
  std::int64_t ended_ = 0;
  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

}  // namespace smsim
