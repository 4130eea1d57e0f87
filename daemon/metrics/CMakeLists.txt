strikeflow_library(metrics strikeflow_support prometheus-cpp::pull)
