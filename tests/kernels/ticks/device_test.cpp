// What only a GPU can get wrong: a resident kernel that never ends, and a fault that goes unseen.
#include "kernels/backend.hpp"

#if STRIKEFLOW_HAS_CUDA

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "kernels/cuda/pinned_memory.hpp"
#include "kernels/cuda/tick_kernels.hpp"
#include "kernels/stored_results.hpp"
#include "tests/kernels/ticks/inputs.hpp"
#include "tests/kernels/ticks/tickers.hpp"
#include "tests/support/program.hpp"

namespace strikeflow::kernels::cuda {
namespace {

void tick_one_book(Ticker& ticker, TickResults& results) {
  ticker.batch().add_snapshot({0, 1}) = top_only(1, 1, 2, 1);
  ticker.batch().reads.push_back({0, 1});
  run_tick(ticker, &results);
}

TEST_CASE("A resident kernel ends by itself when its lease is not renewed", "[gpu]") {
  testing::require_gpu();
  const Stream stream{Priority::high};
  PinnedMemory memory;
  const auto* doorbell = new (memory.room_for<Doorbell>(1)) Doorbell{.lease = 1};
  const DeviceArray<Doorbell> mirror{{doorbell, 1}, stream};
  const std::array<std::uint32_t, 2> no_rings{};
  const DeviceArray<std::uint32_t> rings_served{no_rings, stream};
  launch_lease({1, 1'000'000, doorbell, mirror.data(), rings_served.data()}, no_rings.size(), {},
               stream);
  testing::wait_until("the kernel ends",
                      [&] { return cudaStreamQuery(stream.get()) != cudaErrorNotReady; });
  CHECK_NOTHROW(stream.wait());
}

TEST_CASE("A wait for the whole device returns beside a resident kernel and loses no tick",
          "[gpu]") {
  testing::require_gpu();
  const auto ticker = kernels::make_ticker(Backend::cuda, Dispatch::resident);
  const auto results = ticker->make_results();
  ticker->append_books(std::array{empty_book(kOpenRule)});
  for (std::uint64_t ticks = 1; ticks <= 3; ++ticks) {
    CHECK(cudaDeviceSynchronize() == cudaSuccess);
    tick_one_book(*ticker, *results);
    CHECK(results->books()[0].applied == ticks);
  }
}

// The GPU cannot write where these are said to be.
class UnmappedResults final : public StoredResults {
  std::byte* enlarge(std::size_t /*bytes*/) override {
    return reinterpret_cast<std::byte*>(kAlignment);
  }
};

void check_fault_throws(Dispatch dispatch) {
  testing::require_gpu();
  const auto ticker = kernels::make_ticker(Backend::cuda, dispatch);
  ticker->append_books(std::array{empty_book(kOpenRule)});
  UnmappedResults results;
  CHECK_THROWS_WITH(tick_one_book(*ticker, results), testing::mentions("cudaErrorIllegalAddress"));
}

TEST_CASE("launched fault", "[.]") { check_fault_throws(Dispatch::launch); }
TEST_CASE("resident fault", "[.]") { check_fault_throws(Dispatch::resident); }

// A fault spoils CUDA for the rest of its process, so each has one of its own.
TEST_CASE("A fault of the device throws", "[gpu][fault]") {
  testing::require_gpu();
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  const testing::Finished child =
      testing::run_to_end({self, GENERATE("launched fault", "resident fault")});
  CHECK_THAT(child.out, testing::mentions("All tests passed (1 assertion"));
  CHECK(child.status == 0);
}

}  // namespace
}  // namespace strikeflow::kernels::cuda

#endif
