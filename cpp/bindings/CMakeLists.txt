find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

foreach(set IN LISTS instruction_sets)
  pybind11_add_module(_core_${set} NO_EXTRAS module.cpp queries.cpp columns.cpp rows.cpp
                      sources.cpp models.cpp searches.cpp paths.cpp)
  target_compile_definitions(_core_${set} PRIVATE SINGLEINDEX_MODULE=_core_${set})
  target_link_libraries(_core_${set} PRIVATE singleindex_${set})
  if(NOT MSVC)
    # Conversions are not hot, and this halves their build time.
    target_compile_options(_core_${set} PRIVATE -O1)
  endif()
  singleindex_strict(_core_${set})
  install(TARGETS _core_${set} DESTINATION singleindex)
endforeach()

pybind11_add_module(_cpu NO_EXTRAS cpu.cpp)
singleindex_strict(_cpu)
install(TARGETS _cpu DESTINATION singleindex)
