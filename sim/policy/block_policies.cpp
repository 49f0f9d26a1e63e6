#include "policy/block_policies.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace smsim {
namespace {

class MostRoom : public BlockPolicy {
 public:
  void choose(const PlacementView& view, std::vector<int>& level) override {
    const int most = std::ranges::max(view.candidates, {}, &Candidate::room).room;
    for (int i = 0; i < std::ssize(view.candidates); ++i) {
      if (view.candidates[i].room == most) level.push_back(i);
    }
  }
  [[nodiscard]] bool takes_time() const override { return true; }
};

/// The lowest SM number above `after`, or else the lowest of all.
int first_after(std::span<const Candidate> candidates, SmId after) {
  const auto turn = [&](const Candidate& candidate) {
    return std::pair(candidate.sm <= after, candidate.sm);
  };
  return static_cast<int>(std::ranges::min_element(candidates, {}, turn) - candidates.begin());
}

class RoundRobin : public BlockPolicy {
 public:
  void choose(const PlacementView& view, std::vector<int>& level) override {
    level.push_back(first_after(view.candidates, view.last_sm));
  }
};

class FirstFit : public BlockPolicy {
 public:
  void choose(const PlacementView& view, std::vector<int>& level) override {
    level.push_back(first_after(view.candidates, kNone));
  }
};

template <class Policy>
std::unique_ptr<BlockPolicy> make() {
  return std::make_unique<Policy>();
}

constexpr std::array<BlockPolicyEntry, 3> kPolicies{{
    {"most_room", "the SMs with room for the most further blocks, as NVIDIA's hardware does", make<MostRoom>},
    {"round_robin", "the next SM with room after the one chosen last", make<RoundRobin>},
    {"first_fit", "the lowest-numbered SM with room", make<FirstFit>},
}};

}  // namespace

std::span<const BlockPolicyEntry> block_policies() { return kPolicies; }

std::unique_ptr<BlockPolicy> make_block_policy(std::string_view name) {
  std::vector<std::string> known;
  for (const BlockPolicyEntry& entry : kPolicies) {
    if (entry.name == as_key(name)) return entry.make();
    known.emplace_back(entry.name);
  }
  throw InputError(fmt::format("unknown block policy {}: {}", in_quotes(name), suggest(name, known)));
}

}  // namespace smsim
