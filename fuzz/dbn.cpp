// Fuzzes DBN as a payload and as a file, plain or in zstd.
#include "fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes = strikeflow::fuzz::text_of(data, size);
  strikeflow::fuzz::read_as_payload(bytes);
  strikeflow::fuzz::read_as_file(bytes);
  return 0;
}
