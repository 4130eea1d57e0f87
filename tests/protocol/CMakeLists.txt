strikeflow_tests(protocol DATA LINK strikeflow_protocol)
