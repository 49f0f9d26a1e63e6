#include "model/simulator.hpp"

#include "model/block_scheduler.hpp"
#include "model/front_end.hpp"
#include "workload/launch_graph.hpp"

namespace smsim {

Schedule run_model(const Gpu& gpu, const Workload& workload, BlockPolicy& policy, const RunSetup& setup) {
  const LaunchGraph graph(workload);
  Schedule schedule(workload.ops.size());
  FrontEnd front_end(gpu, workload, graph, schedule);
  BlockScheduler scheduler(gpu, policy, setup);
  std::vector<OpId> finished;
  while (true) {
    if (setup.until_end_of != kNone && schedule[setup.until_end_of].finished) return schedule;
    Time now = front_end.next_time();
    if (now == Time::never() && scheduler.next_time() == Time::never()) break;
    // At equal times the front end goes first, so that kernels that arrive together are ranked before any
    // runs.
    if (scheduler.next_time() < now) {
      now = scheduler.advance(now, finished);
      for (const OpId op : finished) front_end.finish(op, now);
      finished.clear();
    } else if (const OpId op = front_end.step(); op != kNone) {
      auto grid = std::make_unique<Grid>(gpu, workload, op, schedule[op]);
      if (const OpId target = graph.spins_on(op); target != kNone && !schedule[target].finished)
        grid->spins_on = target;
      scheduler.submit(std::move(grid), now);
    }
  }
  front_end.close_waits();
  scheduler.close_waits();
  return schedule;
}

}  // namespace smsim
