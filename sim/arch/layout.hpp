#pragma once

#include <vector>

#include "arch/gpu.hpp"
#include "base/sm_set.hpp"

namespace smsim {

/// The sets of SMs that one cluster may span, in the order that ties go: each lone TPC, then each GPC.
std::vector<std::vector<SmId>> cluster_domains(const Layout& layout);

SmSet lone_sms(const Layout& layout);

/// How many blocks `sms` hold at once, with `per_sm` on each at most.
int blocks_at_once(const Layout& layout, int cluster, const SmSet& sms, int per_sm);

}  // namespace smsim
