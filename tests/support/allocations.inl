// Counts what each thread takes from the heap. It replaces the global operator new, so one source
// of a test program includes it, outside any namespace.
#include <cstddef>
#include <cstdlib>
#include <new>

namespace strikeflow::testing {

inline thread_local std::size_t allocations_of_thread = 0;

template <class Work>
std::size_t allocations_in(const Work& work) {
  const std::size_t before = allocations_of_thread;
  work();
  return allocations_of_thread - before;
}

}  // namespace strikeflow::testing

// NOLINTBEGIN(cppcoreguidelines-no-malloc, readability-inconsistent-declaration-parameter-name)
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++strikeflow::testing::allocations_of_thread;
  void* block = nullptr;
  const auto boundary = static_cast<std::size_t>(alignment);
  if (posix_memalign(&block, boundary, bytes) != 0) throw std::bad_alloc{};
  return block;
}
void* operator new(std::size_t bytes) {
  return operator new(bytes, std::align_val_t{alignof(std::max_align_t)});
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  ++strikeflow::testing::allocations_of_thread;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::align_val_t) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t, std::align_val_t) noexcept {
  std::free(block);
}
// NOLINTEND(cppcoreguidelines-no-malloc, readability-inconsistent-declaration-parameter-name)
