set(script "${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake")
add_test(NAME layers COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}" -P "${script}")

set(tangled "${CMAKE_CURRENT_BINARY_DIR}/tangled")
file(WRITE "${tangled}/kernels/a.cpp" "#include \"daemon/core/market.hpp\"\n")
file(WRITE "${tangled}/daemon/core/b.cpp" "auto now = std::chrono::steady_clock::now();\n")
add_test(NAME layers-finds-faults COMMAND ${CMAKE_COMMAND} "-DROOT=${tangled}" -P "${script}")
set_tests_properties(layers-finds-faults PROPERTIES
  PASS_REGULAR_EXPRESSION "kernels/a.cpp.*daemon/core/b.cpp")
