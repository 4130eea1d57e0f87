strikeflow_library(surface strikeflow_kernels Eigen3::Eigen)
