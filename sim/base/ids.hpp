#pragma once

#include <cstdint>

namespace smsim {

using SmId = int;              ///< as %smid reports it
using StreamId = int;          ///< index into Workload::streams
using OpId = int;              ///< a host call after repeats are unrolled, in the order the host makes them
using BlockId = std::int64_t;  ///< linear block index, x fastest

inline constexpr int kNone = -1;

}  // namespace smsim
