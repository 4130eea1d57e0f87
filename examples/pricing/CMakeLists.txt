cmake_minimum_required(VERSION 3.25)
project(price_puts LANGUAGES CXX)

find_package(strikeflow 0.1 REQUIRED)

add_executable(price_puts price_puts.cpp)
target_link_libraries(price_puts PRIVATE strikeflow::pricing)
