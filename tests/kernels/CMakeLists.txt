strikeflow_subdirectories()
