// Cox-Ross-Rubinstein trees on the GPU. These only enqueue.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/cuda/columns.hpp"

namespace strikeflow::kernels::cuda {

// What a batch of trees holds.
struct TreeMix {
  bool european = false;
  std::uint32_t american_steps = 0;  // the most that an American option has

  void add(Style style, std::uint32_t steps) {
    european = european || style == Style::european;
    if (style == Style::american && steps > american_steps) american_steps = steps;
  }
};

// The device memory that a batch works in: 0 without American options, and at most 128 MiB.
std::size_t tree_workspace_bytes(const TreeMix& mix, std::size_t count, bool greeks);

// As cpu::tree_valuations, with the same bits, for at least one option.
void enqueue_trees(const OptionColumns<double>& options, const TreeMix& mix, Precision precision,
                   const FigureColumns<double>& figures, std::span<std::byte> workspace,
                   cudaStream_t stream);

}  // namespace strikeflow::kernels::cuda
