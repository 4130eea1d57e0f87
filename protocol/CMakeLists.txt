strikeflow_library(protocol fmt::fmt date::date date::date-tz simdjson::simdjson PkgConfig::zstd)
