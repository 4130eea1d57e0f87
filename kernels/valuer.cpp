#include "kernels/valuer.hpp"

#include <stdexcept>

#include "kernels/backend.hpp"
#include "kernels/cpu/valuers.hpp"
#include "kernels/cuda/valuers.hpp"

namespace strikeflow::kernels {

std::unique_ptr<Valuer> make_valuer(ValuerKind kind, const PricerSettings& settings) {
  if constexpr (kHasCuda) {
    if (settings.backend == Backend::cuda) {
      if (kind == ValuerKind::closed_form) return cuda::make_closed_forms(settings.precision);
      if (kind == ValuerKind::tree) return cuda::make_trees(settings.precision);
    }
  }
  if (kind == ValuerKind::closed_form)
    return std::make_unique<cpu::ClosedForms>(settings.precision);
  if (kind == ValuerKind::tree) return std::make_unique<cpu::Trees>(settings.precision);
  throw std::logic_error{"no valuer prices American options or cash dividends"};
}

}  // namespace strikeflow::kernels
