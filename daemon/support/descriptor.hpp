// The owner of a file descriptor.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace strikeflow {

// The result of a system call, unless it failed: then throws `what` with the cause in errno.
template <class Result>
Result check_system_call(Result result, const std::string& what) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), what};
  return result;
}

class Descriptor {
 public:
  // Takes the result of the call that opens it.
  Descriptor(int result, const std::string& what) : descriptor_{check_system_call(result, what)} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(descriptor_); }

  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace strikeflow
