#include "study/validate.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/blocks_file.hpp"
#include "policy/block_policies.hpp"
#include "study/simulate.hpp"

namespace smsim {
namespace {

namespace fs = std::filesystem;

bool is_capture(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "workload.yaml", ignored) || fs::exists(folder / "blocks.csv", ignored);
}

std::vector<fs::path> captures_in(const fs::path& path) {
  const Location where = Location::in(printable(path.string()));
  std::error_code error;
  if (!fs::is_directory(path, error))
    throw InputError(where, error ? error.message() : "this is not a folder");
  if (is_capture(path)) return {path};
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_capture(entry->path())) found.push_back(entry->path());
  }
  if (error) throw InputError(where, "cannot list it: " + error.message());
  if (found.empty())
    throw InputError(where, "there is no capture here: a folder with workload.yaml and blocks.csv");
  std::ranges::sort(found);
  return found;
}

CaseResult validate_case(const fs::path& folder, const LoadOptions& options, bool step_by_step) {
  const Scenario scenario = load_scenario(folder / "workload.yaml", options);
  const Gpu& gpu = scenario.gpu;
  const Workload& workload = scenario.workload;
  const auto read = [&](const char* name) {
    return read_blocks(folder / name, workload, gpu, options.limits, Coverage::kEveryBlock);
  };
  const Recording hardware = read("blocks.csv");
  const Recording first_blocks(
      hardware.begin(), hardware.begin() + std::min<std::ptrdiff_t>(kStateBlocks, std::ssize(hardware)));
  const Recording ours = simulate_blocks(scenario, {.state = infer_state(scenario, first_blocks)});
  CaseResult result{.folder = folder.string(),
                    .gpu = gpu.name,
                    .blocks = std::ssize(hardware),
                    .with_state = agreement_of(ours, hardware),
                    .without_state = agreement_of(simulate_blocks(scenario), hardware),
                    .divergence = first_divergence(ours, hardware)};
  if (result.divergence)
    result.diverging_kernel = workload.name_of(workload.launches()[result.divergence->ours.launch]);
  if (fs::exists(folder / "rerun1.csv")) result.rerun = agreement_of(read("rerun1.csv"), hardware);
  if (step_by_step)
    result.steps = score_steps(gpu, workload, *make_block_policy(gpu.dispatch.policy), hardware);
  return result;
}

}  // namespace

Validation validate(const std::vector<fs::path>& paths, const LoadOptions& options, bool step_by_step) {
  Validation result;
  std::vector<Agreement> with_state;
  std::vector<Agreement> without_state;
  std::vector<Agreement> reruns;
  StepScores steps;
  for (const fs::path& path : paths) {
    for (const fs::path& folder : captures_in(path)) {
      const CaseResult& one = result.cases.emplace_back(validate_case(folder, options, step_by_step));
      with_state.push_back(one.with_state);
      without_state.push_back(one.without_state);
      if (one.rerun) reruns.push_back(*one.rerun);
      if (!one.steps) continue;
      steps.quiet += one.steps->quiet;
      steps.busy += one.steps->busy;
    }
  }
  result.with_state = mean_of(with_state);
  result.without_state = mean_of(without_state);
  result.reruns = static_cast<int>(reruns.size());
  if (!reruns.empty()) result.rerun = mean_of(reruns);
  if (step_by_step) result.steps = steps;
  return result;
}

}  // namespace smsim
