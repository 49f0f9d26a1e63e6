#pragma once

#include "analysis/waits.hpp"
#include "report/report.hpp"

namespace smsim {

/// The parts of a run's text about kernels with a program: their profiles, and any issue table.
std::string warps_text(const RunReport& report, const Explainer& explainer);

}  // namespace smsim
