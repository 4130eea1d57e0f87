strikeflow_library(commands
  strikeflow_journal
  strikeflow_transport
  strikeflow_kernels

  strikeflow_protocol
  strikeflow_feed
  strikeflow_monitor

  strikeflow_price_table
  strikeflow_settings

  strikeflow_support)
