#pragma once

#include <string>

#include "io/node.hpp"
#include "workload/workload.hpp"

namespace smsim {

/// A document that reads back as the same workload, with its repeats unrolled.
Node workload_document(const Workload& workload, const std::string& arch);

}  // namespace smsim
