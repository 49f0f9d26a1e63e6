#pragma once

#include "policy/table.hpp"
#include "warp/warp_policy.hpp"

namespace smsim {

using WarpPolicyEntry = PolicyEntry<WarpPolicy>;

std::span<const WarpPolicyEntry> warp_policies();

inline std::unique_ptr<WarpPolicy> make_warp_policy(std::string_view name) {
  return make_policy(warp_policies(), name);
}

}  // namespace smsim
