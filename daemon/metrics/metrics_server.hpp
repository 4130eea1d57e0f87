// Serves /metrics to Prometheus, on threads of its own.
#pragma once

#include <memory>
#include <string>

#include "daemon/metrics/metrics.hpp"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace strikeflow {

class MetricsServer {
 public:
  // `listen` is HOST:PORT. Throws, naming it, if it cannot be bound.
  MetricsServer(const std::string& listen, std::shared_ptr<const Metrics> metrics);
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  // Returns at once. The port may stay open for two seconds more, or until the process ends.
  ~MetricsServer();

  [[nodiscard]] int port() const;

 private:
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace strikeflow
