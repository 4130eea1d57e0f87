strikeflow_library(transport strikeflow_support PkgConfig::xxhash PkgConfig::zmq)
