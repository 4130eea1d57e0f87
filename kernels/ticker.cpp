#include "kernels/ticker.hpp"

#include "kernels/backend.hpp"
#include "kernels/cpu/ticker.hpp"
#include "kernels/cuda/ticker.hpp"

namespace strikeflow::kernels {

std::unique_ptr<Ticker> make_ticker(Backend backend, Dispatch dispatch) {
  if (choose_backend(backend).backend == Backend::cuda) {
    if constexpr (kHasCuda) return cuda::make_ticker(dispatch);
  }
  return cpu::make_ticker();
}

}  // namespace strikeflow::kernels
