cmake_minimum_required(VERSION 3.22)
project(compare LANGUAGES CXX)

find_package(pipewhy 0.1 REQUIRED)

add_executable(compare compare.cc)
target_link_libraries(compare PRIVATE pipewhy::pipewhy)
