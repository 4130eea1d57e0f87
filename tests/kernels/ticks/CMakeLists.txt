strikeflow_tests(ticks GPU LINK strikeflow_kernels)
