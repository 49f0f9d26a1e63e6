#include "model/front_end.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/units.hpp"

namespace smsim {
namespace {

Cause cause_of(Ordering why) {
  if (why == Ordering::kEvent) return Cause::kEvent;
  return why == Ordering::kLegacyStream ? Cause::kLegacyStream : Cause::kStreamOrder;
}

Time duration_of(const Copy& copy, const CopyEngines& engines) {
  if (copy.duration) return *copy.duration;
  const double gb_per_s =
      copy.direction == CopyDirection::kOnDevice ? engines.device_gb_per_s : engines.host_gb_per_s;
  const double ps = static_cast<double>(copy.bytes) * 1e3 / gb_per_s;
  return engines.latency +
         Time::from_ps(std::llround(std::min(ps, static_cast<double>(Time::longest().ps()))));
}

}  // namespace

FrontEnd::FrontEnd(const Gpu& gpu, const Workload& workload, const LaunchGraph& graph, Schedule& schedule)
    : gpu_(gpu),
      workload_(workload),
      graph_(graph),
      schedule_(schedule),
      progress_(workload.ops.size()),
      engines_(gpu.copy.engines) {
  // At its first launch, a stream gets the channel that has gone unused the longest.
  std::vector<int> channel_of(workload.streams.size(), kNone);
  std::vector<OpId> last_in_channel(gpu.dispatch.channels, kNone);
  for (OpId op = 0; op < workload.op_count(); ++op) {
    progress_[op].unfinished_predecessors = static_cast<int>(graph.predecessors(op).size());
    if (workload.kernel_of(op) == nullptr) continue;
    int& channel = channel_of[workload.call_of(op).stream];
    if (channel == kNone)
      channel = static_cast<int>(std::ranges::min_element(last_in_channel) - last_in_channel.begin());
    const OpId ahead = std::exchange(last_in_channel[channel], op);
    if (ahead == kNone) continue;
    progress_[ahead].next_in_channel = op;
    progress_[op].heads_channel = false;
    progress_[op].held_channel = ahead;
  }
  run_host();
}

// Nothing on the GPU affects the host until it synchronises, so it runs ahead to that call.
void FrontEnd::run_host() {
  while (next_call_ < workload_.op_count()) {
    const OpId op = next_call_++;
    const auto& action = workload_.call_of(op).action;
    const std::optional<Time>& at = workload_.ops[op].at;
    const bool is_gpu_work = std::holds_alternative<Kernel>(action) || std::holds_alternative<Copy>(action);
    const Time call = is_gpu_work && op > 0 ? gpu_.delays.launch_call : Time{};
    host_time_ = at ? std::max(*at, host_resumed_) : host_time_ + call;
    check_in_range(host_time_);
    OpRecord& record = schedule_[op];
    record.issued = host_time_;
    if (const auto* work = std::get_if<HostWork>(&action)) {
      record.start = host_time_;
      record.end = host_resumed_ = host_time_ += work->duration;
      record.finished = true;
      continue;
    }
    wake_if_ready(op);
    if (!is_gpu_work) return;
  }
}

void FrontEnd::wake_if_ready(OpId op) {
  const Progress& progress = progress_[op];
  const Time issued = schedule_[op].issued;
  if (issued == Time::never() || progress.unfinished_predecessors > 0 || !progress.heads_channel) return;
  due_.emplace(std::max({issued, progress.ready, now_}), op);
}

OpId FrontEnd::step() {
  now_ = due_.top().first;
  const OpId op = due_.top().second;
  due_.pop();
  OpRecord& record = schedule_[op];
  const auto& action = workload_.call_of(op).action;
  if (std::holds_alternative<Kernel>(action)) {
    send_kernel(op);
    return op;
  }
  if (std::holds_alternative<Sync>(action)) {
    record.start = record.issued;
    record.end = host_resumed_ = host_time_ = now_;
    finish(op, now_);
    run_host();
  } else if (record.start == Time::never()) {
    start_copy(op);
  } else {
    finish(op, now_);
  }
  return kNone;
}

void FrontEnd::send_kernel(OpId op) {
  const Progress& progress = progress_[op];
  const Time ready = record_dependency_wait(op);
  const bool held = ready < now_ && progress.held_channel != kNone;
  if (held) schedule_[op].waits.push_back({Cause::kChannel, progress.held_channel, ready, now_});
  if (progress.next_in_channel == kNone) return;
  Progress& next = progress_[progress.next_in_channel];
  if (held) next.held_channel = progress.held_channel;
  next.heads_channel = true;
  wake_if_ready(progress.next_in_channel);
}

void FrontEnd::start_copy(OpId op) {
  const Copy& copy = std::get<Copy>(workload_.call_of(op).action);
  // Each direction has an engine of its own, as far as they go.
  Engine& engine = engines_[static_cast<std::size_t>(copy.direction) % engines_.size()];
  OpRecord& record = schedule_[op];
  record_dependency_wait(op);
  record.start = std::max(now_, engine.free_at);
  if (now_ < record.start) record.waits.push_back({Cause::kCopyEngine, engine.user, now_, record.start});
  record.end = record.start + duration_of(copy, gpu_.copy);
  check_in_range(record.end);
  engine = {record.end, op};
  due_.emplace(record.end, op);
}

Time FrontEnd::record_dependency_wait(OpId op) {
  const Progress& progress = progress_[op];
  OpRecord& record = schedule_[op];
  if (progress.ready <= record.issued) return record.issued;
  record.waits.push_back({cause_of(progress.last.why), progress.last.before, record.issued, progress.ready});
  return progress.ready;
}

void FrontEnd::finish(OpId op, Time now) {
  now_ = now;
  schedule_[op].finished = true;
  for (const Dependency& dependency : graph_.successors(op)) {
    Progress& progress = progress_[dependency.after];
    const Time ready = std::max(now, schedule_[op].end + latency_of(dependency.why));
    if (ready > progress.ready) {
      progress.ready = ready;
      progress.last = dependency;
    }
    --progress.unfinished_predecessors;
    wake_if_ready(dependency.after);
  }
}

void FrontEnd::close_waits() {
  for (OpId op = 0; op < next_call_; ++op) {
    const Progress& progress = progress_[op];
    OpRecord& record = schedule_[op];
    if (progress.unfinished_predecessors > 0) {
      const std::vector<Dependency> all = graph_.predecessors(op);
      const auto open =
          std::ranges::find_if(all, [&](const Dependency& one) { return !schedule_[one.before].finished; });
      record.waits.push_back({cause_of(open->why), open->before, record.issued, Time::never()});
    } else if (!progress.heads_channel) {
      record.waits.push_back({Cause::kChannel, progress.held_channel, record.issued, Time::never()});
    }
  }
}

Time FrontEnd::latency_of(Ordering why) const {
  switch (why) {
    case Ordering::kStream: return gpu_.delays.stream_order;
    case Ordering::kEvent: return gpu_.delays.event;
    case Ordering::kLegacyStream: return gpu_.delays.legacy_stream;
    case Ordering::kHostSync: return gpu_.delays.host_wakeup;
  }
  return {};
}

}  // namespace smsim
