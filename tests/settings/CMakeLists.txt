strikeflow_tests(settings DATA LINK strikeflow_settings)
add_dependencies(settings-tests strikeflow)
