# Builds on its own too: cmake -S examples/cpp -B build/example -DCMAKE_BUILD_TYPE=Release
cmake_minimum_required(VERSION 3.21)
project(find_variables LANGUAGES CXX)

if(NOT TARGET singleindex::core)
  add_subdirectory(../.. singleindex)
endif()
add_executable(find_variables find_variables.cpp)
target_link_libraries(find_variables PRIVATE singleindex::core)

add_test(NAME example_baseline COMMAND find_variables)
set_tests_properties(example_baseline PROPERTIES PASS_REGULAR_EXPRESSION "columns: 7 512\n")
