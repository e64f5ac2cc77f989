cmake_minimum_required(VERSION 3.18)
project(load LANGUAGES C)

find_package(ebb 0.1 REQUIRED)
add_executable(load load.c)
target_link_libraries(load PRIVATE ebb::ebb)
