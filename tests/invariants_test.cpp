// What must hold for any workload, on any GPU, under any policy. The cases are seeded.
#include <map>

#include "arch/layout.hpp"
#include "arch/occupancy.hpp"
#include "io/workload_writer.hpp"
#include "io/yaml.hpp"
#include "policy/block_policies.hpp"
#include "study/random_workload.hpp"
#include "support.hpp"

namespace smsim::test {
namespace {

void for_random_scenarios(const std::function<void(const Scenario&)>& check) {
  std::uint64_t seed = 0;
  for (const std::string& name : built_in_gpus()) {
    for (const BlockPolicyEntry& policy : block_policies()) {
      Gpu gpu = load_gpu({name});
      gpu.dispatch.policy = policy.name;
      for (int i = name == "h100-sxm" ? 12 : 1; i > 0; --i) {
        INFO(name << " " << policy.name << " seed " << ++seed);
        Scenario scenario{gpu, random_workload(gpu, Family::kEverything, seed)};
        // Equal times make ties, where order matters most.
        for (Call& call : scenario.workload.calls) {
          if (auto* kernel = std::get_if<Kernel>(&call.action); kernel != nullptr && seed % 3 == 0)
            kernel->duration.most = kernel->duration.least;
        }
        check(scenario);
      }
    }
  }
}

/// Adds up the blocks on each SM from their times alone.
bool within_limits(const Run& run) {
  const Gpu& gpu = run.scenario.gpu;
  const std::vector<OpId> launches = run.scenario.workload.launches();
  std::vector<std::tuple<Time, int, const BlockRecord*>> changes;
  for (const BlockRecord& block : run.blocks)
    changes.insert(changes.end(), {{block.start, +1, &block}, {block.end, -1, &block}});
  std::ranges::sort(changes);
  std::vector<std::array<int, 4>> used(gpu.sms);
  const std::array limits{gpu.sm.block_slots, gpu.sm.warp_slots, gpu.sm.registers, gpu.sm.shared_memory()};
  for (const auto& [time, sign, block] : changes) {
    const Allocation takes =
        allocation_of(gpu, run.scenario.workload.kernel_of(launches[block->launch])->shape);
    const std::array amounts{1, takes.warps, takes.registers, takes.shared_memory};
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      used[block->sm][i] += sign * amounts[i];
      if (used[block->sm][i] > limits[i]) return false;
    }
  }
  return true;
}

bool each_block_runs_once(const Run& run) {
  const Workload& workload = run.scenario.workload;
  auto block = run.blocks.begin();
  for (const OpId op : workload.launches()) {
    const Kernel& kernel = *workload.kernel_of(op);
    for (BlockId index = 0; index < kernel.grid.count(); ++index, ++block) {
      if (block == run.blocks.end() || block->block != index ||
          block->end - block->start != kernel.duration.of(index, workload.draws_of(op)))
        return false;
    }
  }
  return block == run.blocks.end();
}

/// CUDA's promises, stated for each pair of operations without the launch graph.
bool must_follow(const Workload& workload, OpId before, OpId after) {
  const Call& first = workload.call_of(before);
  const Call& second = workload.call_of(after);
  if (std::holds_alternative<Sync>(first.action)) return true;
  if (first.stream == second.stream || std::ranges::count(second.after, first.name) > 0) return true;
  const Stream& a = workload.stream_of(before);
  const Stream& b = workload.stream_of(after);
  return !std::holds_alternative<Sync>(second.action) &&
         ((a.legacy && !b.non_blocking) || (b.legacy && !a.non_blocking));
}

bool orders_hold(const Run& run) {
  const Workload& workload = run.scenario.workload;
  for (OpId after = 0; after < workload.op_count(); ++after) {
    const bool is_sync = std::holds_alternative<Sync>(workload.call_of(after).action);
    const Time goes = is_sync ? run.schedule[after].end : run.schedule[after].start;
    if (goes < workload.ops[after].at.value_or(Time{})) return false;
    for (OpId before = 0; before < after; ++before) {
      if (must_follow(workload, before, after) && goes < run.schedule[before].end) return false;
    }
  }
  return true;
}

bool clusters_stay_together(const Run& run) {
  const std::vector<std::vector<SmId>> domains = cluster_domains(run.scenario.gpu.layout);
  for (const OpId op : run.scenario.workload.launches()) {
    const int size = run.scenario.workload.kernel_of(op)->shape.cluster;
    const std::vector<SmId> sms = run.sms(run.scenario.workload.name_of(op));
    for (auto first = sms.begin(); size > 1 && first != sms.end(); first += size) {
      const SmSet cluster(std::vector(first, first + size));
      if (cluster.size() != size || std::ranges::none_of(domains, [&](const auto& domain) {
            return (cluster - SmSet(domain)).empty();
          }))
        return false;
    }
  }
  return true;
}

/// From its launch until its last block is placed, a kernel is waiting for a named reason, or being
/// dispatched.
bool waits_cover_the_delay(const Run& run) {
  constexpr Time kDispatching = Time::from_us(2);
  for (const OpId op : run.scenario.workload.launches()) {
    Time covered = run.schedule[op].issued;
    for (const Wait& wait : run.schedule[op].waits) {
      if (wait.from < covered || wait.from > covered + kDispatching || wait.to <= wait.from ||
          wait.culprit == kNone)
        return false;
      if ((wait.culprit == op) != (wait.cause == Cause::kOwnBlocks)) return false;
      covered = wait.to;
    }
    const auto own =
        std::ranges::equal_range(run.blocks, run.scenario.workload.ops[op].launch, {}, &BlockRecord::launch);
    if (abs(std::ranges::max(own, {}, &BlockRecord::start).start - covered) > kDispatching) return false;
  }
  return true;
}

Recording exact_blocks(const Scenario& scenario) { return simulate_blocks(scenario, {.exact = true}); }

}  // namespace

TEST_CASE("random workloads keep every invariant") {
  for_random_scenarios([](const Scenario& scenario) {
    const Run run(scenario);
    CHECK(within_limits(run));
    CHECK(each_block_runs_once(run));
    CHECK(orders_hold(run));
    CHECK(clusters_stay_together(run));
    CHECK(waits_cover_the_delay(run));
    CHECK((exact_blocks(scenario) == run.blocks));
  });
}

TEST_CASE("the shortcuts change nothing in long runs") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Gpu gpu = load_gpu({"h100-sxm"});
    Scenario scenario{gpu, random_workload(gpu, Family::kPriority, seed)};
    for (Call& call : scenario.workload.calls) {
      auto& kernel = std::get<Kernel>(call.action);
      kernel.grid = Dim3::linear(kernel.grid.count() * 20);
      kernel.duration = {Time::from_us(5), Time::from_us(60)};
    }
    INFO(seed);
    CHECK((exact_blocks(scenario) == simulate_blocks(scenario)));
  }
}

TEST_CASE("a workload that is written out reads back the same") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Gpu gpu = load_gpu({"h100-sxm"});
    const Scenario original{gpu, random_workload(gpu, Family::kEverything, seed)};
    INFO(seed);
    CHECK((simulate_blocks(scenario_of(format_yaml(workload_document(original.workload, gpu.name)))) ==
           simulate_blocks(original)));
  }
}

TEST_CASE("a block's random time depends on seed, launch and block alone") {
  const std::string yaml = "kernels: [{grid: 500, block: 256, duration: {min: 5us, max: 15us}, repeat: 2}]";
  const auto lengths = [&](std::vector<std::string> settings) {
    std::vector<Time> result;
    for (const BlockRecord& block : Run(yaml, std::move(settings)).blocks)
      result.push_back(block.end - block.start);
    return result;
  };
  const std::vector<Time> plain = lengths({});
  CHECK((plain == lengths({"gpu.sms=3", "kernels.k0.block=64"})));
  CHECK((plain != lengths({"seed=1"})));
  CHECK(plain[0] != plain[500]);
  CHECK((std::ranges::min(plain) >= Time::from_us(5) && std::ranges::max(plain) <= Time::from_us(15)));
}

}  // namespace smsim::test
