#include "arch/layout.hpp"

namespace smsim {

std::vector<std::vector<SmId>> cluster_domains(const Layout& layout) {
  std::vector<std::vector<SmId>> domains;
  for (const SmGroup& group : layout.groups) {
    if (!group.lone) continue;
    int tpc = kNone;
    for (const SmId sm : group.sms) {
      if (sm / layout.sms_per_tpc != tpc) domains.emplace_back();
      tpc = sm / layout.sms_per_tpc;
      domains.back().push_back(sm);
    }
  }
  for (const SmGroup& group : layout.groups) {
    if (!group.lone) domains.push_back(group.sms);
  }
  return domains;
}

SmSet lone_sms(const Layout& layout) {
  SmSet lone;
  for (const SmGroup& group : layout.groups) lone = group.lone ? lone | SmSet(group.sms) : lone;
  return lone;
}

int blocks_at_once(const Layout& layout, int cluster, const SmSet& sms, int per_sm) {
  if (cluster == 1) return per_sm * sms.size();
  int blocks = 0;
  for (const std::vector<SmId>& domain : cluster_domains(layout)) {
    const int size = (SmSet(domain) & sms).size();
    if (size >= cluster) blocks += size * per_sm / cluster * cluster;
  }
  return blocks;
}

}  // namespace smsim
