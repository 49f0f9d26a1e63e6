#include "study/scenario.hpp"

#include "base/text.hpp"
#include "io/accelsim.hpp"
#include "io/gpu_reader.hpp"
#include "io/line_reader.hpp"
#include "io/setting.hpp"
#include "io/value.hpp"
#include "io/workload_reader.hpp"
#include "io/yaml.hpp"
#include "policy/block_policies.hpp"
#include "policy/warp_policies.hpp"

namespace smsim {
namespace {

/// Policy names are checked here, where their table is known and the config's lines still are.
Gpu checked_gpu(const GpuConfig& config) {
  Gpu gpu = read_gpu(config.document());
  const auto check = [&](const std::string& section, const auto& make) {
    const Value name(*config.document().find(section)->find("policy"), section + ".policy");
    try {
      make(name.text());
    } catch (const InputError& error) {
      name.fail(error.what());
    }
  };
  check("dispatch", make_block_policy);
  check("warps", make_warp_policy);
  return gpu;
}

GpuConfig config_for(const Node& document, const std::filesystem::path& folder, const LoadOptions& options) {
  if (!options.arch.empty()) return {options.arch, {}, Location::in("--arch"), options.limits};
  const Node* arch = document.find("arch");
  if (arch == nullptr) {
    throw InputError(
        document.where.at_line(0),
        "no GPU is named: add a line such as 'arch: h100-sxm', or give --arch ('smsim arch' lists them)");
  }
  const bool from_flag = arch->where.line == 0;
  return {Value(*arch, "arch").text(), from_flag ? std::filesystem::path{} : folder, arch->where,
          options.limits};
}

}  // namespace

Scenario load_scenario(const std::filesystem::path& input, const LoadOptions& options) {
  Node document = is_accelsim(first_line_of(input)) ? accelsim_workload(input, options.limits)
                                                    : read_yaml(input, options.limits);
  return load_scenario(std::move(document), input.parent_path(), options);
}

Scenario load_scenario(Node document, const std::filesystem::path& folder, const LoadOptions& options) {
  check_workload_outline(document);
  std::vector<Setting> for_gpu;
  for (const std::string& text : options.settings) {
    if (Setting setting(text, options.limits); setting.is_for_gpu()) {
      for_gpu.push_back(std::move(setting));
    } else {
      setting.apply(document);
    }
  }
  GpuConfig config = config_for(document, folder, options);
  for (const Setting& setting : for_gpu) setting.apply(config.document());
  Gpu gpu = checked_gpu(config);
  Workload workload = read_workload(document, folder, gpu, options.limits);
  return {std::move(gpu), std::move(workload)};
}

GpuConfig load_gpu_config(const LoadOptions& options) {
  GpuConfig config(options.arch, {}, {}, options.limits);
  for (const std::string& text : options.settings) {
    const Setting setting(text, options.limits);
    if (!setting.is_for_gpu())
      throw InputError("--set " + printable(text) +
                       ": there is no workload here, so a key begins with 'gpu.'");
    setting.apply(config.document());
  }
  return config;
}

Gpu load_gpu(const LoadOptions& options) { return checked_gpu(load_gpu_config(options)); }

}  // namespace smsim
