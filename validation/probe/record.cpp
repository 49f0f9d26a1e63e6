#include "probe/record.hpp"

#include <cstdlib>
#include <set>

#include <fmt/core.h>

#include "base/text.hpp"
#include "io/blocks_file.hpp"
#include "io/workload_writer.hpp"
#include "io/yaml.hpp"

namespace smsim::probe {
namespace {

namespace fs = std::filesystem;

void write_blocks(const fs::path& path, const HardwareRun& run) {
  BlocksWriter writer(path, run.workload);
  for (const BlockRecord& block : run.blocks) writer.write(block);
  writer.commit();
}

std::string describe(const Device& device) {
  Node facts = Node::map();
  facts.put("version", Node::scalar("1"));
  facts.put("gpu", Node::scalar(device.name()));
  facts.put("sms", Node::scalar(std::to_string(device.properties().multiProcessorCount)));
  facts.put("clock_mhz", Node::scalar(std::to_string(device.clock_mhz())));
  facts.put("driver_cuda", Node::scalar(device.driver()));
  return format_yaml(facts);
}

}  // namespace

void record_capture(const Scenario& scenario, const std::string& arch, int repeats, KernelCache& kernels,
                    const fs::path& folder) {
  Runner runner(scenario.workload, kernels);
  std::vector<HardwareRun> runs;
  runs.reserve(static_cast<std::size_t>(repeats));
  for (int i = 0; i < repeats; ++i) runs.push_back(runner.run());
  fs::create_directories(folder);
  write_file(folder / "device.yaml", describe(kernels.device()));
  write_file(folder / "workload.yaml", format_yaml(workload_document(runs.front().workload, arch)));
  for (int i = 0; i < repeats; ++i)
    write_blocks(folder / (i == 0 ? "blocks.csv" : fmt::format("rerun{}.csv", i)), runs[i]);
}

void record_command(const RecordFlags& flags) {
  const Device device;
  KernelCache kernels(device);
  LoadOptions load = flags.load;
  if (load.arch.empty()) load.arch = device.built_in_name();
  for (const fs::path path : flags.workloads) {
    const Scenario scenario = load_scenario(path, load);
    if (!flags.blocks.empty()) write_blocks(flags.blocks, Runner(scenario.workload, kernels).run());
    if (!flags.out.empty())
      record_capture(scenario, load.arch, flags.repeats, kernels,
                     flags.workloads.size() > 1 ? flags.out / path.stem() : fs::path(flags.out));
  }
}

}  // namespace smsim::probe
