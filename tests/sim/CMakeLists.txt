file(GLOB sim_sources CONFIGURE_DEPENDS *.c)
add_library(sim_objects OBJECT ${sim_sources})
add_executable(covey-sim)
target_link_libraries(covey-sim PRIVATE sim_objects fakes)
