strikeflow_tests(price-table GPU DATA LINK strikeflow_price_table)
add_dependencies(price-table-tests strikeflow)
