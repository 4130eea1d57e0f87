// Starts the two kernels that run ticks.
#pragma once

#include "kernels/cuda/doorbell.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/tick_message.hpp"

namespace strikeflow::kernels::cuda {

// Each of a multiprocessor's halves holds one block of either kernel.
inline constexpr unsigned kTickBlocksPerMultiprocessor = 2;

// `bytes` of the message are in use.
void launch_tick(const TickMessage& message, std::size_t bytes, TickEnd end, const Stream& stream);

// One block more than `workers` watches the doorbell.
void launch_lease(const Lease& lease, unsigned workers, TickEnd end, const Stream& stream);

}  // namespace strikeflow::kernels::cuda
