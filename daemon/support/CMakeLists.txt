strikeflow_library(support spdlog::spdlog Threads::Threads)
target_compile_definitions(strikeflow_support PRIVATE STRIKEFLOW_VERSION="${PROJECT_VERSION}")
