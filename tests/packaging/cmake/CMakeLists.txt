# A user's project, which finds the installed library through pkg-config.
cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(GRAPHRUN REQUIRED IMPORTED_TARGET graphrun)

add_executable(with_shared run_model.c)
target_link_libraries(with_shared PkgConfig::GRAPHRUN)

# Only graphrun itself is static: Debian has no static cJSON. A shared hwloc brings its own libudev.
list(REMOVE_ITEM GRAPHRUN_STATIC_LDFLAGS -ludev)
list(TRANSFORM GRAPHRUN_STATIC_LDFLAGS REPLACE "^-lgraphrun$" "-l:libgraphrun.a")
add_executable(with_static run_model.c)
target_include_directories(with_static PRIVATE ${GRAPHRUN_INCLUDE_DIRS})
target_link_libraries(with_static ${GRAPHRUN_STATIC_LDFLAGS})
