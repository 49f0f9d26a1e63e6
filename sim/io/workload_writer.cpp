#include "io/workload_writer.hpp"

#include <array>

#include "base/units.hpp"
#include "io/workload_reader.hpp"
#include "io/yaml.hpp"

namespace smsim {
namespace {

Node number(std::int64_t value) { return Node::scalar(std::to_string(value)); }
Node time(Time value) { return Node::scalar(format_time_exactly(value)); }

template <class Range, class Make>
Node list_of(const Range& items, Make make) {
  Node list = Node::list();
  for (const auto& item : items) list.children.push_back(make(item));
  return list;
}

Node extent(const Dim3& dim) {
  return dim == Dim3::linear(dim.count()) ? number(dim.count()) : list_of(dim.extent, number);
}

Node duration(const BlockTimes& times) {
  if (!times.listed.empty()) return list_of(times.listed, time);
  if (times.least == times.most) return time(times.least);
  Node range = Node::map();
  range.put("min", time(times.least));
  range.put("max", time(times.most));
  return range;
}

void describe(Node& entry, const Kernel& kernel) {
  const BlockShape& shape = kernel.shape;
  entry.put("grid", extent(kernel.grid));
  entry.put("block", extent(kernel.block));
  entry.put("registers", number(shape.registers));
  if (shape.shared_memory > 0) entry.put("shared_memory", number(shape.shared_memory));
  if (shape.carveout) entry.put("carveout", number(*shape.carveout));
  if (shape.barriers != BlockShape{}.barriers) entry.put("barriers", number(shape.barriers));
  if (shape.cluster > 1) entry.put("cluster", extent(kernel.cluster));
  if (!kernel.spin_until.empty()) entry.put("spin_until", Node::scalar(kernel.spin_until));
  if (kernel.program) {
    entry.put("program", parse_yaml(kernel.program->source, {}, {}));
  } else {
    entry.put("duration", duration(kernel.duration));
  }
}

void describe(Node& entry, const Copy& copy) {
  constexpr std::array<const char*, 3> kDirections{"to_device", "to_host", "on_device"};
  entry.put("copy", Node::scalar(kDirections.at(static_cast<std::size_t>(copy.direction))));
  entry.put("bytes", number(copy.bytes));
  if (copy.duration) entry.put("duration", time(*copy.duration));
}

void describe(Node& entry, const Sync& sync) {
  entry.put("sync", Node::scalar(sync.whole_device ? "device" : "stream"));
}

void describe(Node& entry, const HostWork& work) { entry.put("host", time(work.duration)); }

Node entry_for(const Workload& workload, const Op& op) {
  const Call& call = workload.calls[op.call];
  Node entry = Node::map();
  if (!call.name.empty()) entry.put("name", Node::scalar(call.name));
  if (const std::string& stream = workload.streams[call.stream].name; stream != kDefaultStream)
    entry.put("stream", Node::scalar(stream));
  if (op.at) entry.put("at", time(*op.at));
  if (!call.after.empty()) entry.put("after", list_of(call.after, Node::scalar));
  std::visit([&](const auto& action) { describe(entry, action); }, call.action);
  return entry;
}

}  // namespace

Node workload_document(const Workload& workload, const std::string& arch) {
  Node document = Node::map();
  document.put("version", number(kWorkloadVersion));
  document.put("arch", Node::scalar(arch));
  if (workload.seed != 0) document.put("seed", number(static_cast<std::int64_t>(workload.seed)));
  Node partitions = Node::map();
  for (const Partition& partition : workload.partitions)
    partitions.put(partition.name, Node::map()).put("sms", list_of(partition.sms, number));
  if (!partitions.children.empty()) document.put("partitions", std::move(partitions));
  Node streams = Node::map();
  for (const Stream& stream : workload.streams) {
    Node entry = Node::map();
    if (stream.priority != 0) entry.put("priority", number(stream.priority));
    if (stream.partition != kNone)
      entry.put("partition", Node::scalar(workload.partitions[stream.partition].name));
    if (stream.non_blocking) entry.put("non_blocking", Node::scalar("true"));
    if (!entry.children.empty()) streams.put(stream.name, std::move(entry));
  }
  if (!streams.children.empty()) document.put("streams", std::move(streams));
  document.put("kernels", list_of(workload.ops, [&](const Op& op) { return entry_for(workload, op); }));
  return document;
}

}  // namespace smsim
