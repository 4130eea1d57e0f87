pkg_check_modules(quantlib REQUIRED IMPORTED_TARGET quantlib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(STRIKEFLOW_HAS_CUDA)
  file(GLOB device_sources CONFIGURE_DEPENDS *.cu)
endif()
add_executable(strikeflow-bench ${sources} ${device_sources})
target_link_libraries(strikeflow-bench PRIVATE strikeflow_commands strikeflow_test_support strikeflow_surface PkgConfig::quantlib)
add_dependencies(strikeflow-bench strikeflow)
