// The names, labels and help texts under which the numbers are exported.
#pragma once

#include <prometheus/metric_family.h>

#include <vector>

#include "daemon/metrics/metrics.hpp"

namespace strikeflow {

std::vector<prometheus::MetricFamily> metric_families(const Metrics& metrics);

}  // namespace strikeflow
