// One block prices some neighbouring options of a strip. Its warps write whole runs of a column,
// which cross the bus as few, full packets.
#pragma once

#include "kernels/cuda/tick_message.hpp"
#include "kernels/lanes/solutions.hpp"
#include "kernels/planned_strip.hpp"

namespace strikeflow::kernels::scalar {

#include "kernels/formulas/strip.inl"

// All the threads of an option call it together, and each gets the whole reading.
__device__ inline Reading<double> read_boundary_together(Accuracy accuracy,
                                                         const Boundary& boundary,
                                                         const MarketPoint& point) {
  static_assert(kPremiumParts == cuda::kThreadsPerSolvedOption);
  const unsigned part = threadIdx.x % kPremiumParts;
  const unsigned team = ((1U << kPremiumParts) - 1) << (threadIdx.x % cuda::kWarpThreads - part);
  const auto setup = premium_setup(accuracy, boundary, point);
  Premium<double> sum = premium_part(accuracy, boundary, setup, part);
#pragma unroll
  for (int distance = 1; distance < kPremiumParts; distance *= 2) {
    const auto partner = [&](double own) { return __shfl_xor_sync(team, own, distance); };
    sum = sum + Premium<double>{partner(sum.price), partner(sum.delta), partner(sum.gamma),
                                partner(sum.vega), partner(sum.rho)};
  }
  return finish_reading(setup, sum);
}

__device__ inline Reading<double> read_closed_form(const cuda::PriceJob& job, unsigned place) {
  return read_closed_form<double>(market_of(job.strip.model, job.point),
                                  {job.strip.terms, column_stride(job.strip.size)}, place);
}

__device__ inline void price_closed_forms(const cuda::PriceJob& job, unsigned task,
                                          unsigned per_task) {
  const unsigned place = task * per_task + threadIdx.x;
  if (place >= job.strip.size || threadIdx.x >= per_task) return;
  const ResultColumns results{job.figures, column_stride(job.strip.size)};
  store_reading(read_closed_form(job, place), results, place);
}

__device__ inline Reading<double> read_solved(const cuda::PriceJob& job, unsigned place) {
  const auto [boundary, grid] = job.strip.solutions[place];
  if (boundary != nullptr) return read_boundary_together(job.strip.accuracy, *boundary, job.point);
  if (grid != nullptr) return read_grid(job.strip.accuracy, *grid, job.point);
  return read_closed_form(job, place);
}

// Out of line, so that its hunger for registers does not slow the other tasks.
__device__ __noinline__ inline void price_solved(const cuda::PriceJob& job, unsigned task) {
  constexpr unsigned kOptions = cuda::kSolvedOptionsPerTask;
  __shared__ double gathered[ResultColumns::kCount * kOptions];

  const unsigned first = task * kOptions;
  const unsigned option = threadIdx.x / cuda::kThreadsPerSolvedOption;
  if (first + option < job.strip.size) {
    const Reading<double> reading = read_solved(job, first + option);
    if (threadIdx.x % cuda::kThreadsPerSolvedOption == 0) {
      store_reading(reading, {gathered, kOptions}, option);
    }
  }
  __syncthreads();

  const ResultColumns results{job.figures, column_stride(job.strip.size)};
  const unsigned column = threadIdx.x / kOptions;
  const unsigned place = first + threadIdx.x % kOptions;
  if (column < ResultColumns::kCount && place < job.strip.size) {
    results.column(column)[place] = gathered[threadIdx.x];
  }
}

__device__ inline void run_price_task(const cuda::PriceJob& job, unsigned task, unsigned per_task) {
  if (job.strip.solutions == nullptr) {
    price_closed_forms(job, task - job.first_task, per_task);
  } else {
    price_solved(job, task - job.first_task);
  }
}

}  // namespace strikeflow::kernels::scalar
