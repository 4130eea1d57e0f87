// Listens on an ipc path in libzmq's place, which would delete whatever is there and leave the
// socket open to other users.
#pragma once

#include <string>

#include "daemon/support/descriptor.hpp"

namespace strikeflow {

class IpcListener {
 public:
  // Throws UsageError for a path that cannot be a socket, and std::runtime_error for one in use.
  explicit IpcListener(std::string path);
  IpcListener(const IpcListener&) = delete;
  IpcListener& operator=(const IpcListener&) = delete;
  ~IpcListener();

  // For ZMQ_USE_FD; libzmq closes it.
  [[nodiscard]] int duplicate() const;

 private:
  void remove_dead_socket() const;

  std::string path_;
  Descriptor lock_;
  Descriptor socket_;
};

}  // namespace strikeflow
