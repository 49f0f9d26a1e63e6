#include "model/simulator.hpp"

#include "model/block_scheduler.hpp"
#include "model/front_end.hpp"
#include "model/warp_level.hpp"
#include "workload/launch_graph.hpp"

namespace smsim {

Schedule run_model(const Gpu& gpu, const Workload& workload, const Policies& policies, RunSetup setup) {
  const LaunchGraph graph(workload);
  Schedule schedule(workload.ops.size());
  FrontEnd front_end(gpu, workload, graph, schedule);
  std::optional<WarpLevel> warps;
  if (workload.has_programs() || setup.warp_observer != nullptr)
    setup.observers.push_back(&warps.emplace(gpu, workload, policies.warps, setup, schedule));
  BlockScheduler scheduler(gpu, policies.blocks, setup);
  std::vector<OpId> finished;
  while (setup.until_end_of == kNone || !schedule[setup.until_end_of].finished) {
    const Time cores_next = warps ? warps->next_time() : Time::never();
    const Time now = std::min({cores_next, front_end.next_time(), scheduler.next_time()});
    if (now == Time::never()) {
      front_end.close_waits();
      scheduler.close_waits();
      break;
    }
    if (setup.on_progress) setup.on_progress(now);
    // At equal times the scheduler goes last, so that it knows of all blocks that end and all kernels that
    // arrive.
    if (warps && cores_next == now) {
      warps->step(scheduler);
    } else if (front_end.next_time() > now) {
      // A block with a program can wake the cores, so then it goes one step at a time.
      const Time reached =
          scheduler.advance(warps ? now + Time::from_ps(1) : front_end.next_time(), finished);
      for (const OpId op : finished) front_end.finish(op, reached);
      finished.clear();
    } else if (const OpId op = front_end.step(); op != kNone) {
      auto grid = std::make_unique<Grid>(gpu, workload, op, schedule[op]);
      if (const OpId target = graph.spins_on(op); target != kNone && !schedule[target].finished)
        grid->spins_on = target;
      scheduler.submit(std::move(grid), now);
    }
  }
  return schedule;
}

}  // namespace smsim
