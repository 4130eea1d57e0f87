strikeflow_library(commands
  strikeflow_kernels

  strikeflow_protocol

  strikeflow_settings

  strikeflow_support)
