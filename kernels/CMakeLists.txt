strikeflow_library(kernels hwy::hwy)
