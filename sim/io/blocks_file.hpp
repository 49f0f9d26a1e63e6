#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "arch/gpu.hpp"
#include "io/files.hpp"
#include "workload/block_record.hpp"
#include "workload/workload.hpp"

// The blocks CSV, which the simulator and the probe both write.
namespace smsim {

enum class Coverage : std::uint8_t { kEveryBlock, kAnyBlocks };

/// Reads the blocks of a run of `workload`, with the first start at 0. A row's launch is its `launch` if the
/// file has that column, and otherwise the one launch with its kernel's name.
Recording read_blocks(const std::filesystem::path& path, const Workload& workload, const Gpu& gpu,
                      const Limits& limits, Coverage coverage);

/// Writes rows as they come, so that its memory does not grow with them.
class BlocksWriter {
 public:
  BlocksWriter(const std::filesystem::path& path, const Workload& workload);

  void write(const BlockRecord& record);
  void commit();

 private:
  OutputFile file_;
  std::vector<std::string> names_;  // by launch, as cells
  std::string buffer_;
};

}  // namespace smsim
