strikeflow_tests(monitor LINK strikeflow_monitor)
add_dependencies(monitor-tests strikeflow)
