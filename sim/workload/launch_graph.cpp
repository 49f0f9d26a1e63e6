#include "workload/launch_graph.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/range/iterator_range_core.hpp>

namespace smsim {
namespace {

/// Walks the host's calls in order and adds the fewest edges that imply all the orderings.
class EdgeFinder {
 public:
  explicit EdgeFinder(const Workload& workload) : workload_(workload), last_(workload.streams.size(), kNone) {
    for (const Call& call : workload.calls) awaited_.insert(call.after.begin(), call.after.end());
    for (OpId op = 0; op < workload.op_count(); ++op) {
      const Call& call = workload.call_of(op);
      if (const auto* sync = std::get_if<Sync>(&call.action)) {
        add_sync(op, call.stream, *sync);
      } else if (!std::holds_alternative<HostWork>(call.action)) {
        add_gpu_work(op, call);
      }
    }
  }

  std::vector<std::pair<OpId, OpId>> edges;
  std::vector<Ordering> reasons;

 private:
  void add(OpId before, OpId after, Ordering why) {
    if (before == kNone) return;
    edges.emplace_back(before, after);
    reasons.push_back(why);
  }

  void add_sync(OpId op, StreamId stream, const Sync& sync) {
    if (sync.whole_device) {
      for (const StreamId busy : unsynced_) add(last_[busy], op, Ordering::kHostSync);
      unsynced_.clear();
      return;
    }
    add(last_[stream], op, Ordering::kHostSync);
    if (workload_.streams[stream].legacy) {
      for (const StreamId busy : since_legacy_) add(last_[busy], op, Ordering::kHostSync);
    }
  }

  void add_gpu_work(OpId op, const Call& call) {
    const Stream& stream = workload_.streams[call.stream];
    add(last_[call.stream], op, Ordering::kStream);
    for (const std::string& name : call.after) {
      // Like a wait for an event that was never recorded, a name not launched yet holds nothing up.
      if (const auto found = latest_.find(name); found != latest_.end())
        add(found->second, op, Ordering::kEvent);
    }
    if (stream.legacy) {
      for (const StreamId busy : since_legacy_) add(last_[busy], op, Ordering::kLegacyStream);
      since_legacy_.clear();
      last_legacy_ = op;
    } else if (!stream.non_blocking && since_legacy_.insert(call.stream).second) {
      add(last_legacy_, op, Ordering::kLegacyStream);
    }
    last_[call.stream] = op;
    unsynced_.insert(call.stream);
    if (awaited_.empty()) return;
    if (std::string name = workload_.name_of(op); awaited_.contains(name)) latest_[std::move(name)] = op;
  }

  const Workload& workload_;
  std::vector<OpId> last_;  // by stream
  OpId last_legacy_ = kNone;
  std::set<StreamId> since_legacy_;  // blocking streams used since the last operation of the legacy stream
  std::set<StreamId> unsynced_;
  std::unordered_set<std::string> awaited_;
  std::unordered_map<std::string, OpId> latest_;
};

/// For each spinning kernel, the next launch of the name, or else the latest earlier one.
std::vector<OpId> find_spin_targets(const Workload& workload) {
  std::vector<OpId> targets(workload.ops.size(), kNone);
  std::unordered_map<std::string, std::vector<OpId>> launches;
  for (const Call& call : workload.calls) {
    const auto* kernel = std::get_if<Kernel>(&call.action);
    if (kernel != nullptr && !kernel->spin_until.empty()) launches[kernel->spin_until];
  }
  if (launches.empty()) return targets;
  const std::vector<OpId> kernels = workload.launches();
  for (const OpId op : kernels) {
    if (const auto found = launches.find(workload.name_of(op)); found != launches.end())
      found->second.push_back(op);
  }
  for (const OpId op : kernels) {
    const auto found = launches.find(workload.kernel_of(op)->spin_until);
    if (found == launches.end() || found->second.empty()) continue;
    const auto next = std::ranges::upper_bound(found->second, op);
    targets[op] = next != found->second.end() ? *next : found->second.back();
  }
  return targets;
}

}  // namespace

struct LaunchGraph::Dag {
  using Graph = boost::compressed_sparse_row_graph<boost::bidirectionalS, boost::no_property, Ordering,
                                                   boost::no_property, unsigned, unsigned>;
  Graph graph;

  template <class Edges>
  [[nodiscard]] std::vector<Dependency> list(Edges edges) const {
    std::vector<Dependency> result;
    for (const auto& edge : boost::make_iterator_range(edges)) {
      result.push_back({static_cast<OpId>(boost::source(edge, graph)),
                        static_cast<OpId>(boost::target(edge, graph)), graph[edge]});
    }
    return result;
  }
};

LaunchGraph::LaunchGraph(const Workload& workload) : spins_on_(find_spin_targets(workload)) {
  const EdgeFinder found(workload);
  dag_ = std::make_unique<const Dag>(Dag::Graph(boost::edges_are_unsorted_multi_pass, found.edges.begin(),
                                                found.edges.end(), found.reasons.begin(),
                                                static_cast<unsigned>(workload.ops.size())));
}

LaunchGraph::~LaunchGraph() = default;

std::vector<Dependency> LaunchGraph::predecessors(OpId op) const {
  return dag_->list(boost::in_edges(static_cast<unsigned>(op), dag_->graph));
}

std::vector<Dependency> LaunchGraph::successors(OpId op) const {
  return dag_->list(boost::out_edges(static_cast<unsigned>(op), dag_->graph));
}

}  // namespace smsim
