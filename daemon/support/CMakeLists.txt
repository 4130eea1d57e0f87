strikeflow_library(support spdlog::spdlog PkgConfig::systemd Threads::Threads)
target_compile_definitions(strikeflow_support PRIVATE STRIKEFLOW_VERSION="${PROJECT_VERSION}")
