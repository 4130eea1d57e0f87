#include "kernels/ticker.hpp"

#include "kernels/backend.hpp"
#include "kernels/cpu/ticker.hpp"

namespace strikeflow::kernels {

std::unique_ptr<Ticker> make_ticker(Backend backend, Dispatch) {
  choose_backend(backend);
  return cpu::make_ticker();
}

}  // namespace strikeflow::kernels
