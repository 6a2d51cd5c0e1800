cmake_minimum_required(VERSION 3.21)
project(singleindex LANGUAGES CXX)

option(SINGLEINDEX_PYTHON "Build the Python extension modules" OFF)
option(SINGLEINDEX_TESTS "Build the C++ tests and the example program" OFF)
option(SINGLEINDEX_BENCHMARKS "Build the C++ benchmarks (needs Google Benchmark)" OFF)
option(SINGLEINDEX_WERROR "Treat compiler warnings as errors" OFF)
set(SINGLEINDEX_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

add_subdirectory(cpp)

if(SINGLEINDEX_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(examples/cpp)
endif()
if(SINGLEINDEX_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()
