// The whole state after an event, as bytes that are the same for every back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "daemon/core/core.hpp"
#include "kernels/book.hpp"

namespace strikeflow::core {

struct Checkpoint {
  std::uint32_t numerics = 0;  // of the build that wrote it
  std::unique_ptr<Core> core;
  std::vector<kernels::Book> books;
};

std::vector<std::byte> save_checkpoint(const Core& core, std::span<const kernels::Book> books);

// Throws std::runtime_error if the bytes are no checkpoint.
Checkpoint load_checkpoint(std::span<const std::byte> bytes);

}  // namespace strikeflow::core
