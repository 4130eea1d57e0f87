#include "kernels/valuer.hpp"

#include "kernels/backend.hpp"
#include "kernels/cpu/valuers.hpp"
#include "kernels/cuda/valuers.hpp"
#include "kernels/solved_valuer.hpp"

namespace strikeflow::kernels {

std::unique_ptr<Valuer> make_valuer(ValuerKind kind, const PricerSettings& settings) {
  if constexpr (kHasCuda) {
    if (settings.backend == Backend::cuda) {
      if (kind == ValuerKind::closed_form) return cuda::make_closed_forms(settings.precision);
      if (kind == ValuerKind::tree) return cuda::make_trees(settings.precision);
      return std::make_unique<SolvedValuer>(cuda::make_solver(), settings.accuracy);
    }
  }
  if (kind == ValuerKind::closed_form)
    return std::make_unique<cpu::ClosedForms>(settings.precision);
  if (kind == ValuerKind::tree) return std::make_unique<cpu::Trees>(settings.precision);
  return std::make_unique<SolvedValuer>(cpu::make_solver(), settings.accuracy);
}

}  // namespace strikeflow::kernels
