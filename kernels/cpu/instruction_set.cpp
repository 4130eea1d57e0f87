#include "kernels/cpu/instruction_set.hpp"

#include <hwy/targets.h>

#include <array>
#include <cstddef>

namespace strikeflow::kernels {
namespace {

struct HighwayTarget {
  InstructionSet set;
  std::string_view name;
  std::int64_t bits;
};

constexpr std::array<HighwayTarget, 4> kHighwayTargets{{
    {InstructionSet::avx512, "AVX-512", HWY_AVX3},
    {InstructionSet::avx2, "AVX2", HWY_AVX2},
    {InstructionSet::neon, "NEON", HWY_NEON},
    {InstructionSet::scalar, "scalar", HWY_EMU128 | HWY_SCALAR},
}};

const HighwayTarget& highway_target(InstructionSet set) {
  return kHighwayTargets.at(static_cast<std::size_t>(set));
}

}  // namespace

std::string_view instruction_set_name(InstructionSet set) { return highway_target(set).name; }

std::vector<InstructionSet> instruction_sets() {
  const std::int64_t supported = hwy::SupportedTargets();
  std::vector<InstructionSet> sets;
  for (const HighwayTarget& target : kHighwayTargets) {
    if ((supported & target.bits) != 0) sets.push_back(target.set);
  }
  return sets;
}

ForcedInstructionSet::ForcedInstructionSet(InstructionSet set) {
  hwy::SetSupportedTargetsForTest(highway_target(set).bits);
}

ForcedInstructionSet::~ForcedInstructionSet() { hwy::SetSupportedTargetsForTest(0); }

}  // namespace strikeflow::kernels
