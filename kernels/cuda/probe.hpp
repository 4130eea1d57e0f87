// Whether a GPU works here, and how full it is.
#pragma once

#include <cstddef>
#include <string>

namespace strikeflow::kernels::cuda {

// Starts CUDA, runs a kernel, and gives the GPU's name. Throws std::runtime_error with the cause.
std::string probe_gpu();

// By all processes.
std::size_t device_bytes_in_use();

}  // namespace strikeflow::kernels::cuda
