pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
include_directories(.)

# The simulated disk, network and machines, which unit tests and fuzz targets use too.
file(GLOB fake_sources CONFIGURE_DEPENDS fakes/*.c)
add_library(fakes STATIC ${fake_sources})
target_link_libraries(fakes PUBLIC covey_wire)

# The parts of the program that have unit tests.
add_library(covey_cli STATIC ../src/cli/bench_histogram.c ../src/cli/bench_ledger.c)
target_link_libraries(covey_cli PUBLIC covey_base)

# unit/ROOM/NAME.c becomes the test ROOM_NAME.
file(GLOB unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source PARENT_PATH room)
  cmake_path(GET source STEM stem)
  add_executable(${room}_${stem} unit/${source})
  target_link_libraries(${room}_${stem} PRIVATE fakes covey_${room} PkgConfig::CMOCKA)
  add_test(NAME ${room}_${stem} COMMAND ${room}_${stem})
endforeach()

# fuzz/NAME.c becomes fuzz_NAME, and its test replays fuzz/corpus/NAME.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/*.c)
foreach(source IN LISTS fuzz_targets)
  cmake_path(GET source STEM stem)
  add_executable(fuzz_${stem} ${source})
  target_link_libraries(fuzz_${stem} PRIVATE fakes)
  if(stem MATCHES "^web_")
    target_link_libraries(fuzz_${stem} PRIVATE covey_web)
  endif()
  if(stem MATCHES "^shared_")
    target_link_libraries(fuzz_${stem} PRIVATE covey_shared)
  endif()
  target_link_options(fuzz_${stem} PRIVATE -fsanitize=fuzzer)
  add_test(NAME fuzz_${stem}
    COMMAND fuzz_${stem} -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${stem})
endforeach()

add_subdirectory(sim)

# A measurement, not a test.
add_executable(form_cluster scale/form_cluster.c)
target_link_libraries(form_cluster PRIVATE fakes)

add_subdirectory(library)
add_subdirectory(manual)
