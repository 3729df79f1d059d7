# Programs that measure the product, and the library that they share with the tests. Their own code is on no
# timed path but one, so it is built without optimisation.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(ck_support STATIC ${sources})
target_include_directories(ck_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(support/duck.cpp PROPERTIES COMPILE_DEFINITIONS CUBEKILN_DUCKDB_DRIVER="${DUCKDB_LIBRARY}")
set_source_files_properties(support/postgres.cpp support/programs.cpp PROPERTIES
  COMPILE_DEFINITIONS CUBEKILN_ENVIRONMENT="${CMAKE_PREFIX_PATH}")
target_link_libraries(ck_support PUBLIC ck_xmla
  PRIVATE PostgreSQL::PostgreSQL AdbcDriverManager::adbc_driver_manager_shared nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_executable(cubekiln-conformance ${sources})
set_source_files_properties(conformance/foodmart.cpp PROPERTIES
  COMPILE_DEFINITIONS CUBEKILN_FOODMART_SKETCH="${CMAKE_CURRENT_SOURCE_DIR}/conformance/foodmart.sketch")
target_link_libraries(cubekiln-conformance PRIVATE ck_support CLI11::CLI11 nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
# The HTTP client is inside our timings. It is linked first, so that its optimised copies of shared templates win.
add_executable(cubekiln-bench bench/server.cpp ${sources})
if(NOT CUBEKILN_SANITIZE)
  set_source_files_properties(bench/server.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()
set_source_files_properties(bench/workload.cpp PROPERTIES
  COMPILE_DEFINITIONS CUBEKILN_BENCH_FILES="${CMAKE_CURRENT_SOURCE_DIR}/bench")
set_source_files_properties(bench/main.cpp PROPERTIES
  COMPILE_DEFINITIONS CUBEKILN_BENCH_CACHE="${PROJECT_BINARY_DIR}/bench")
target_link_libraries(cubekiln-bench PRIVATE ck_support CLI11::CLI11 ODBC::ODBC PostgreSQL::PostgreSQL)

foreach(tool ck_support cubekiln-conformance cubekiln-bench)
  use_prelude(${tool} tool_prelude)
endforeach()
