#include "arch/waves.hpp"

#include <algorithm>

#include "arch/carveout.hpp"
#include "arch/layout.hpp"
#include "arch/occupancy.hpp"
#include "base/arithmetic.hpp"

namespace smsim {

Waves waves_of(const Gpu& gpu, const BlockShape& shape, std::int64_t blocks, const SmSet& sms) {
  const int most = occupancy_of(gpu, shape).blocks_per_sm;
  if (most == 0) return {};
  const int per_sm =
      std::min(most, Need(allocation_of(gpu, shape).shared_memory).fits_in(carveout_of(gpu, shape).sets));
  const int at_once = blocks_at_once(gpu.layout, shape.cluster, sms, per_sm);
  if (at_once == 0) return {};
  const auto count = divide_up<std::int64_t>(blocks, at_once);
  return {per_sm, at_once, count, blocks - ((count - 1) * at_once)};
}

}  // namespace smsim
