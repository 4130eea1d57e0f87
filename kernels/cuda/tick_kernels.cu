// A tick is the same work whether a launch or the doorbell brings its message.
#include <cstring>

#include "kernels/cuda/book_task.cuh"
#include "kernels/cuda/price_task.cuh"
#include "kernels/cuda/tick_kernels.hpp"

namespace strikeflow::kernels::cuda {
namespace {

// The last job that starts at or before the task.
template <class Job>
__device__ const Job& job_of(unsigned task, const Job* jobs, unsigned count) {
  while (count > 1) {
    const unsigned half = count / 2;
    if (jobs[half].first_task <= task) jobs += half;
    count -= half;
  }
  return *jobs;
}

// The last block to finish tells the host, once all results have arrived there.
__device__ void report_end(const TickHeader& header, TickEnd end, unsigned block) {
  if (threadIdx.x != 0) return;
  const unsigned mode = header.knobs & 3;
  if (mode == 2) {
    asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(end.number + 16 +
                                                             block * (header.knobs & 4 ? 8 : 1)),
                 "l"(header.number)
                 : "memory");
    return;
  }
  if (mode == 1) asm volatile("fence.acq_rel.sys;" ::: "memory");
  unsigned before = 0;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(end.blocks_done), "r"(header.blocks - 1U)
               : "memory");
  if (before + 1 < header.blocks) return;
  if (mode == 1)
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(end.number), "l"(header.number)
                 : "memory");
  else
    asm volatile("st.release.sys.global.u64 [%0], %1;" ::"l"(end.number), "l"(header.number)
                 : "memory");
}

__device__ __forceinline__ void run_tick(const TickMessage& message, TickEnd end, unsigned block) {
  const TickHeader& header = message.header;
  const std::byte* tables = header.tables != nullptr ? header.tables : message.tables.data();
  const auto* price_jobs = reinterpret_cast<const PriceJob*>(tables);
  const auto* book_jobs = reinterpret_cast<const BookJob*>(price_jobs + header.price_jobs);
  const auto* indexes = reinterpret_cast<const std::uint32_t*>(book_jobs + header.book_jobs);

  for (unsigned task = block; task < header.tasks; task += header.blocks) {
    if (task < header.book_tasks) {
      const BookJob job = job_of(task, book_jobs, header.book_jobs);
      run_book_task(header, job, indexes + job.first_index, task);
    } else {
      const PriceJob& job = job_of(task, price_jobs, header.price_jobs);
      scalar::run_price_task(job, task, header.per_task);
    }
    __syncthreads();
  }
  report_end(header, end, block);
}

// A launch takes longer the more bytes its arguments have.
template <std::size_t kWords>
struct MessageStart {
  std::uint64_t words[kWords];
};

template <std::size_t kWords>
__global__ void __launch_bounds__(kTickThreads, kTickBlocksPerMultiprocessor)
    run_one_tick(const __grid_constant__ MessageStart<kWords> start, unsigned words, TickEnd end) {
  __shared__ TickMessage message;
  if (threadIdx.x < words) {
    reinterpret_cast<std::uint64_t*>(&message)[threadIdx.x] = start.words[threadIdx.x];
  }
  __syncthreads();
  run_tick(message, end, blockIdx.x);
}

struct WordPair {
  std::uint64_t first, second;
};

// A thread's own two words. The first thread's are the lease and the length.
__device__ WordPair read_pair(const Doorbell* doorbell) {
  WordPair pair{};
  asm volatile("ld.relaxed.sys.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(pair.first), "=l"(pair.second)
               : "l"(reinterpret_cast<const WordPair*>(doorbell) + threadIdx.x)
               : "memory");
  return pair;
}

__device__ WordPair acquire_pair(const Doorbell* doorbell) {
  WordPair pair{};
  asm volatile("ld.acquire.gpu.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(pair.first), "=l"(pair.second)
               : "l"(reinterpret_cast<const WordPair*>(doorbell) + threadIdx.x)
               : "memory");
  return pair;
}

__device__ void write_pair(Doorbell* doorbell, WordPair pair) {
  asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(
                   reinterpret_cast<WordPair*>(doorbell) + threadIdx.x),
               "l"(pair.first), "l"(pair.second)
               : "memory");
}

__device__ std::uint64_t device_time_ns() {
  std::uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// One block alone reads across the bus, each of its warps at its own pace.
__device__ void mirror_doorbell(const Lease& lease, std::uint64_t deadline_ns) {
  if (threadIdx.x >= 32 * (lease.knobs & 15)) return;
  const volatile std::uint64_t& current_lease = lease.mirror->lease;
  WordPair mirrored = read_pair(lease.mirror);
  for (bool over = false; !over;) {
    const std::uint64_t current = current_lease;
    const WordPair pair = read_pair(lease.doorbell);
    if (pair.first != mirrored.first || pair.second != mirrored.second) {
      write_pair(lease.mirror, pair);
    }
    mirrored = pair;
    over = current > lease.number || device_time_ns() > deadline_ns;
  }
}

// A block's wait for the next message.
class Listener {
 public:
  __device__ Listener(const Lease& lease, std::uint64_t deadline_ns, std::uint32_t ring_served)
      : lease_{lease}, deadline_ns_{deadline_ns}, ring_{ring_served} {}

  [[nodiscard]] __device__ std::uint32_t ring() const { return ring_; }

  // False once the lease is over. Every thread of the block calls it.
  __device__ bool receive(TickMessage& message) {
    __shared__ std::uint64_t shared_length;
    __shared__ bool shared_over;
    const unsigned word = 2 * threadIdx.x - 2;
    while (true) {
      // Messages tend to be alike, so the last one's length is the best guess of what to read.
      WordPair pair{};
      if (threadIdx.x == 0 || word < length_)
        pair = lease_.knobs & 16 ? read_pair(lease_.mirror) : acquire_pair(lease_.mirror);
      if (threadIdx.x == 0) {
        shared_length = pair.second;
        shared_over = pair.first > lease_.number || device_time_ns() > deadline_ns_;
      }
      __syncthreads();
      const std::uint32_t ring = ring_of(shared_length);
      const bool over = shared_over;
      length_ = content_of(shared_length);
      const bool fits =
          word >= length_ || (ring_of(pair.first) == ring && ring_of(pair.second) == ring);
      if (word < length_) {
        reinterpret_cast<uint2*>(&message)[word / 2] = {content_of(pair.first),
                                                        content_of(pair.second)};
      }
      if (__syncthreads_and(static_cast<int>(fits && ring != ring_)) != 0) {
        ring_ = ring;
        if (lease_.knobs & 16) acquire_pair(lease_.mirror - 0);
        return true;
      }
      if (over) return false;
    }
  }

 private:
  const Lease& lease_;
  std::uint64_t deadline_ns_;
  std::uint32_t ring_;
  std::uint32_t length_ = 0;
};

// A message that comes as the lease ends is served by the next one: each block knows its last.
__global__ void __launch_bounds__(kTickThreads, kTickBlocksPerMultiprocessor)
    serve_ticks(const __grid_constant__ Lease lease, TickEnd end) {
  const std::uint64_t deadline_ns = device_time_ns() + lease.longest_ns;
  if (blockIdx.x == 0) {
    mirror_doorbell(lease, deadline_ns);
    return;
  }
  __shared__ TickMessage message;
  const unsigned block = blockIdx.x - 1;
  Listener listener{lease, deadline_ns, lease.rings_served[block]};
  while (listener.receive(message)) {
    if (block < message.header.blocks) run_tick(message, end, block);
  }
  if (threadIdx.x == 0) lease.rings_served[block] = listener.ring();
}

template <std::size_t kWords>
void launch_with(const TickMessage& message, unsigned words, TickEnd end, const Stream& stream) {
  MessageStart<kWords> start{};
  std::memcpy(&start, &message, words * sizeof(std::uint64_t));
  run_one_tick<<<message.header.blocks, kTickThreads, 0, stream.get()>>>(start, words, end);
}

}  // namespace

void launch_tick(const TickMessage& message, std::size_t bytes, TickEnd end, const Stream& stream) {
  constexpr std::size_t kFewWords = 32;
  const unsigned words = blocks_for(bytes, sizeof(std::uint64_t));
  const auto launch = words <= kFewWords && !(message.header.knobs & 8)
                          ? launch_with<kFewWords>
                          : launch_with<kMessageWords / 2>;
  launch(message, words, end, stream);
  check(cudaGetLastError(), "launch a tick");
}

void launch_lease(const Lease& lease, unsigned workers, TickEnd end, const Stream& stream) {
  serve_ticks<<<workers + 1, kTickThreads, 0, stream.get()>>>(lease, end);
  check(cudaGetLastError(), "launch the resident kernel");
}

}  // namespace strikeflow::kernels::cuda
