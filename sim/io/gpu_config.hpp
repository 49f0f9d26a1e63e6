#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/limits.hpp"
#include "io/node.hpp"

namespace smsim {

inline constexpr int kConfigVersion = 1;

/// The built-in GPUs, and the generations that they extend.
std::vector<std::string> built_in_gpus();
std::vector<std::string> built_in_generations();

/// A GPU's config as a document, with everything that it `extends` merged in.
class GpuConfig {
 public:
  /// `name` is a built-in name, in any case, or else a path, which is taken relative to `folder`.
  /// `asked_at` is where the name was given.
  GpuConfig(const std::string& name, const std::filesystem::path& folder, const Location& asked_at,
            const Limits& limits);

  Node& document() { return document_; }
  [[nodiscard]] const Node& document() const { return document_; }
  /// The comment on a value's line, which says where the figure comes from.
  [[nodiscard]] std::string source_of(const Node& value) const;

 private:
  Node load(const std::string& name, const std::filesystem::path& folder, const Location& asked_at,
            const Limits& limits);

  std::map<std::string, std::string> texts_;  // by file name
  Node document_;
};

}  // namespace smsim
