# Somebody else's project, which takes rpathfix from RPATHFIX_GIT_URL if that is given, and else finds it installed.
cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES CXX)

if(RPATHFIX_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(rpathfix GIT_REPOSITORY ${RPATHFIX_GIT_URL} GIT_TAG ${RPATHFIX_GIT_TAG})
  FetchContent_MakeAvailable(rpathfix)
else()
  find_package(rpathfix 1.0 REQUIRED)
endif()

add_executable(client main.cpp)
target_link_libraries(client PRIVATE rpathfix::rpathfix)
install(TARGETS client)
