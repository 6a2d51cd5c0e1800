set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
find_package(Threads REQUIRED)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS singleindex/*.cpp)

# Options for the project's own targets; they do not spread to programs that link the core.
function(singleindex_strict target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /bigobj /utf-8)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                                             $<$<BOOL:${SINGLEINDEX_WERROR}>:-Werror>)
    # GCC reports these from inside Eigen and its own intrinsics once they are inlined.
    target_compile_options(${target} PRIVATE
                           "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-psabi>")
  endif()
endfunction()

function(singleindex_core target)
  add_library(${target} STATIC EXCLUDE_FROM_ALL ${core_sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC .)
  target_include_directories(${target} SYSTEM PUBLIC third_party/eigen)
  target_compile_options(${target} PUBLIC ${ARGN})
  # Lets square roots vectorise. No result changes.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-fno-math-errno>)
  target_link_libraries(${target} PUBLIC Threads::Threads)
  target_precompile_headers(${target} PRIVATE <Eigen/Core>)
  singleindex_strict(${target})
  if(SINGLEINDEX_SANITIZE)
    target_compile_options(${target} PUBLIC -fsanitize=${SINGLEINDEX_SANITIZE}
                                            -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${SINGLEINDEX_SANITIZE})
  endif()
endfunction()

# Objects built for different instruction sets would silently share Eigen's weak symbols in one
# binary. So each set has its own library and its own module, and a program links only one.
set(instruction_sets baseline)
singleindex_core(singleindex_baseline)
add_library(singleindex::core ALIAS singleindex_baseline)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles(
  "#if !defined(__x86_64__) && !defined(_M_X64)\n#error\n#endif\nint main() {}" SINGLEINDEX_X86)
if(SINGLEINDEX_X86)
  list(APPEND instruction_sets avx2)
  if(MSVC)
    singleindex_core(singleindex_avx2 /arch:AVX2)
  else()
    singleindex_core(singleindex_avx2 -mavx2 -mfma -ffp-contract=fast)
  endif()
  add_library(singleindex::core_avx2 ALIAS singleindex_avx2)
endif()

if(SINGLEINDEX_PYTHON)
  add_subdirectory(bindings)
endif()
