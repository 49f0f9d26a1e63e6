// How close is the simulator to the captures from real hardware? A bound moves only towards the better.
#include "study/validate.hpp"
#include "support.hpp"

namespace smsim::test {
namespace {

Validation validate_captures(const std::string& prefix, std::vector<std::string> settings = {}) {
  std::vector<std::filesystem::path> folders;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::string(kSource) + "/validation/captures")) {
    if (entry.path().filename().string().starts_with(prefix)) folders.push_back(entry.path());
  }
  REQUIRE(!folders.empty());
  return validate(folders, {.settings = std::move(settings)}, true);
}

}  // namespace

TEST_CASE("random mixes from an H100 are matched block by block") {
  const Validation result = validate_captures("random-");
  CHECK(result.with_state.same_sm >= 90);
  CHECK(result.with_state.counts >= 99);
  CHECK(result.with_state.starts >= 98);
  CHECK(result.with_state.end_error <= 0.05);
  const Tally quiet = result.steps.value_or(StepScores{}).quiet;
  CHECK(quiet.right > quiet.choices * 99 / 100);
}

TEST_CASE("each experiment behind the rules comes out as on the hardware") {
  for (const CaseResult& one : validate_captures("").cases) {
    // A copy's speed depends on the host, and a random mix can go another way after one close race.
    if (has(one.folder, "pipeline") || has(one.folder, "random-")) continue;
    INFO(one.folder);
    CHECK(one.with_state.starts >= 95);
    CHECK(one.with_state.end_error <= 2);
  }
}

TEST_CASE("the same figures tell a wrong model") {
  CHECK(validate_captures("random-threads", {"gpu.dispatch.policy=round_robin"}).with_state.same_sm < 20);
}

}  // namespace smsim::test
