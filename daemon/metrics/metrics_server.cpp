#include "daemon/metrics/metrics_server.hpp"

#include <fmt/core.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>

#include <exception>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "daemon/metrics/families.hpp"

namespace strikeflow {
namespace {

// The library's own counters and histograms take locks that a scrape holds.
class MetricsCollector final : public prometheus::Collectable {
 public:
  explicit MetricsCollector(std::shared_ptr<const Metrics> metrics)
      : metrics_{std::move(metrics)} {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    return metric_families(*metrics_);
  }

 private:
  std::shared_ptr<const Metrics> metrics_;
};

}  // namespace

MetricsServer::MetricsServer(const std::string& listen, std::shared_ptr<const Metrics> metrics)
    : collector_{std::make_shared<MetricsCollector>(std::move(metrics))} {
  try {
    exposer_ = std::make_unique<prometheus::Exposer>(listen);
  } catch (const std::exception&) {  // Its text speaks of null pointers.
    throw std::runtime_error{fmt::format(
        "cannot serve metrics at {}: the address is in use, or is not this machine's", listen)};
  }
  exposer_->RegisterCollectable(collector_);
}

// The web server takes up to two seconds to notice a stop, and the daemon has one.
MetricsServer::~MetricsServer() {
  std::thread{[exposer = std::move(exposer_), collector = std::move(collector_)]() mutable {
    exposer.reset();
  }}.detach();
}

int MetricsServer::port() const { return exposer_->GetListeningPorts().at(0); }

}  // namespace strikeflow
