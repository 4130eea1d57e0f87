strikeflow_tests(surface DATA LINK strikeflow_surface strikeflow_protocol)
target_sources(surface-tests PRIVATE "${PROJECT_SOURCE_DIR}/bench/quoted_chains.cpp")
