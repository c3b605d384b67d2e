cmake_minimum_required(VERSION 3.16)
project(game ${LANGUAGE})

find_package(savekit 1.0 REQUIRED)

add_executable(game ${SOURCE})
target_link_libraries(game PRIVATE savekit::savekit)

add_executable(game-static ${SOURCE})
target_link_libraries(game-static PRIVATE savekit::static)
