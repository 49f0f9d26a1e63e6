#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "model/block_policy.hpp"

namespace smsim {

struct BlockPolicyEntry {
  std::string_view name;
  std::string_view description;
  std::unique_ptr<BlockPolicy> (*make)();
};

/// The one table behind --help, error messages and the conformance test.
std::span<const BlockPolicyEntry> block_policies();

/// Throws an InputError that lists the names.
std::unique_ptr<BlockPolicy> make_block_policy(std::string_view name);

}  // namespace smsim
