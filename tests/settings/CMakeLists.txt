strikeflow_tests(settings LINK strikeflow_settings)
add_dependencies(settings-tests strikeflow)
