cmake_minimum_required(VERSION 3.25)
project(covey VERSION 0.1.0 LANGUAGES C)

option(COVEY_TESTS "Build the unit tests, the simulator and the fuzz targets" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE COVEY_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wvla
  -Wstrict-prototypes -Wmissing-prototypes -fstack-protector-strong)
# Position-independent code would otherwise inline no function that is not static.
add_compile_options(-fno-semantic-interposition)
include_directories(src)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(EVENT REQUIRED IMPORTED_TARGET libevent_core)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET libevent_extra libevent_openssl)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl>=3)
pkg_check_modules(PQ REQUIRED IMPORTED_TARGET libpq>=14)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)

# One static library for each folder of src/, followed by what it links to.
function(add_room name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.c)
  if(sources)
    add_library(covey_${name} STATIC ${sources})
    target_link_libraries(covey_${name} PUBLIC ${ARGN})
  else()
    add_library(covey_${name} INTERFACE)
    target_link_libraries(covey_${name} INTERFACE ${ARGN})
  endif()
endfunction()

add_room(base)
add_room(mq covey_base)
add_room(store covey_base PkgConfig::ISAL)
add_room(qmgr covey_mq covey_store PkgConfig::SODIUM)
add_room(cluster covey_qmgr)
add_room(admin covey_cluster)
add_room(wire covey_admin)
add_room(shared covey_qmgr PkgConfig::EVENT PkgConfig::PQ Threads::Threads)
set(SCHEMA_FILE ${PROJECT_SOURCE_DIR}/src/shared/schema.sql)
set_source_files_properties(src/shared/connector.c PROPERTIES OBJECT_DEPENDS ${SCHEMA_FILE}
  COMPILE_DEFINITIONS SCHEMA_FILE="${SCHEMA_FILE}")
add_room(server covey_shared covey_wire PkgConfig::EVENT PkgConfig::OPENSSL Threads::Threads)
add_room(client covey_wire PkgConfig::OPENSSL)
add_room(carry covey_server covey_client)
add_room(web covey_carry PkgConfig::HTTP PkgConfig::JANSSON)

set(CONSOLE_FOLDER ${PROJECT_BINARY_DIR}/console/page)
set(CONSOLE_FILES index.html console.js console.css icon.svg)
list(TRANSFORM CONSOLE_FILES PREPEND ${CONSOLE_FOLDER}/)
add_subdirectory(console)
add_dependencies(covey_web console)
set_source_files_properties(src/web/page.c PROPERTIES OBJECT_DEPENDS "${CONSOLE_FILES}"
  COMPILE_DEFINITIONS CONSOLE_FOLDER="${CONSOLE_FOLDER}")

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
if(cli_sources)
  add_executable(covey ${cli_sources})
  target_link_libraries(covey PRIVATE covey_web PkgConfig::EDIT)
  target_link_options(covey PRIVATE -pie LINKER:-z,relro,-z,now)
  # IBM's command names, which src/cli/ibm_command.c tells apart.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
  set(IBM_NAMES amqsget amqsput chkmqhealthy chkmqready chkmqstarted crtmqm dltmqm dmpmqcfg dspmq
    dspmqaut dspmqtrn dspmqver endmqm rsvmqtrn runmqsc setmqaut strmqm)
  foreach(name IN LISTS IBM_NAMES)
    file(CREATE_LINK ../covey ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
  endforeach()
  add_subdirectory(packaging)
endif()

add_executable(covey_load EXCLUDE_FROM_ALL tests/scale/load.c)
target_link_libraries(covey_load PRIVATE covey_server covey_client)

include(cmake/library.cmake)

if(COVEY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
