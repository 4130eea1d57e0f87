strikeflow_tests(run GPU LINK strikeflow_kernels strikeflow_protocol)
add_dependencies(run-tests strikeflow)
