// Whether a GPU works here.
#pragma once

#include <string>

namespace strikeflow::kernels::cuda {

// Starts CUDA, runs a kernel, and gives the GPU's name. Throws std::runtime_error with the cause.
std::string probe_gpu();

}  // namespace strikeflow::kernels::cuda
