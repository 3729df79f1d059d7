# Runs each suite and the benchmark, and checks the responses of their servers. The scripts check their own.
add_executable(cubekiln-strict strict/main.cpp)
target_include_directories(cubekiln-strict PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cubekiln-strict PRIVATE ck_support ck_http)
use_prelude(cubekiln-strict source_prelude)
add_test(NAME strict.refuses COMMAND cubekiln-strict sh -c "echo '<Envelope/>' >$CUBEKILN_RECORD/1-response.xml")
set_tests_properties(strict.refuses PROPERTIES WILL_FAIL ON)

# Suites that drive the whole product.
foreach(suite engine faults xmla http jobs cli corpus clients limits databases soak)
  add_suite(${suite} ck_cli ck_support)
endforeach()
foreach(suite http jobs cli clients limits soak)
  if(TARGET test_${suite})
    add_dependencies(test_${suite} cubekiln)
    target_compile_definitions(test_${suite} PRIVATE CUBEKILN_PROGRAM="$<TARGET_FILE:cubekiln>")
  endif()
endforeach()

if(TARGET test_http)
  target_link_libraries(test_http PRIVATE ZLIB::ZLIB)
endif()

# Suites of lower layers that deploy a sketch or start a PostgreSQL.
foreach(suite source semantic mdx)
  if(TARGET test_${suite})
    target_link_libraries(test_${suite} PRIVATE ck_support)
  endif()
endforeach()

# It starts Trino once, also for the cases of T-SQL that DuckDB and PostgreSQL answer in the suite `source`.
add_suite(trino ck_cli ck_support OpenSSL::SSL)
target_sources(test_trino PRIVATE source/translation_test.cpp)

add_suite(random ck_support hwy::hwy)

# Text scripts: one test for each mode.
add_library(ck_runner STATIC runner/checks.cpp runner/inventory.cpp runner/live.cpp runner/script.cpp
                             runner/warehouse.cpp runner/world.cpp)
target_include_directories(ck_runner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(ck_runner PUBLIC -O0)
set_source_files_properties(runner/script.cpp PROPERTIES
  COMPILE_DEFINITIONS CUBEKILN_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/scripts/fixtures")
target_link_libraries(ck_runner PUBLIC ck_support ck_http PRIVATE nlohmann_json::nlohmann_json)
use_prelude(ck_runner tool_prelude)
add_suite(tools ck_runner)
add_suite(scenarios ck_runner)
add_suite(rowsets ck_runner)
add_suite(versions ck_runner)
add_suite(formats ck_runner)
target_link_libraries(test_dax PRIVATE ck_runner)
add_executable(cubekiln-scripts runner/main.cpp)
use_allocator(cubekiln-scripts)
target_link_libraries(cubekiln-scripts PRIVATE ck_runner hwy::hwy CLI11::CLI11)
foreach(mode default restart no-aggregations no-cache tiny-segments cell-by-cell portable http postgresql odbc
             live live-duckdb live-postgresql)
  add_test(NAME scripts.${mode} COMMAND cubekiln-scripts --mode ${mode} tests/scripts
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS fuzz/targets/*.cpp)
add_library(ck_fuzz STATIC ${sources})
target_link_libraries(ck_fuzz PUBLIC ck_runner)
use_prelude(ck_fuzz tool_prelude)
add_suite(fuzz ck_fuzz)
add_executable(cubekiln-fuzz fuzz/driver/main.cpp)
target_link_libraries(cubekiln-fuzz PRIVATE ck_fuzz ${CUBEKILN_FUZZER_LIBRARY})

foreach(part units browser)
  add_test(NAME console.${part} COMMAND node --test ${PROJECT_SOURCE_DIR}/web/tests/${part}.test.ts)
endforeach()
set_tests_properties(console.browser PROPERTIES ENVIRONMENT CUBEKILN_PROGRAM=$<TARGET_FILE:cubekiln>
  SKIP_REGULAR_EXPRESSION "Skipping the browser's tests")

# The longest start first, so that no core idles at the end.
set_tests_properties(scripts.odbc scripts.postgresql scripts.live-postgresql trino PROPERTIES COST 1000)

foreach(language mdx dax)
  add_test(NAME conformance.${language} COMMAND cubekiln-conformance ${language} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(conformance.${language} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME bench.answers COMMAND cubekiln-strict $<TARGET_FILE:cubekiln-bench> --scale 0.01 --runs 0)
add_test(NAME bench.awkward-answers
         COMMAND cubekiln-strict $<TARGET_FILE:cubekiln-bench> --scale 0.01 --runs 0 --seed 2 --awkward)
add_test(NAME bench.trino COMMAND cubekiln-strict $<TARGET_FILE:cubekiln-bench> --scale 0.01 --runs 0 --trino)
set_tests_properties(bench.trino PROPERTIES SKIP_RETURN_CODE 77 COST 1000)

add_dependencies(tests cubekiln cubekiln-scripts cubekiln-conformance cubekiln-bench cubekiln-strict)

if(NOT CUBEKILN_SANITIZE)
  add_test(NAME package COMMAND ${PROJECT_SOURCE_DIR}/packaging/check ${PROJECT_BINARY_DIR})
endif()
