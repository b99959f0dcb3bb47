# A project of its own, built against an installed Bailiff.
cmake_minimum_required(VERSION 3.18)
project(bailiff_example LANGUAGES C)

find_package(bailiff 0.1 REQUIRED)

add_executable(run run.c)
target_link_libraries(run PRIVATE bailiff::bailiff)

add_executable(run_static run.c)
target_link_libraries(run_static PRIVATE bailiff::static)
