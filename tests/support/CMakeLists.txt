strikeflow_library(test_support strikeflow_support Catch2::Catch2 fmt::fmt PkgConfig::zmq simdjson::simdjson)
target_compile_definitions(strikeflow_test_support PRIVATE
  STRIKEFLOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
