cmake_minimum_required(VERSION 3.29)
project(cubekiln VERSION 0.1.0 LANGUAGES CXX)

set(CUBEKILN_SANITIZE "" CACHE STRING "The sanitizers to build with, as Clang names them")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH ${CMAKE_PREFIX_PATH}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

find_package(absl REQUIRED)
find_package(AdbcDriverManager REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(expat CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(LibArchive REQUIRED)
find_package(mimalloc REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ODBC REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
find_library(GSSAPI_LIBRARY gssapi_krb5 REQUIRED)
find_library(SNAPPY_LIBRARY snappy REQUIRED)
find_library(SODIUM_LIBRARY sodium REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

include(cmake/Sanitizers.cmake)
include(cmake/Prelude.cmake)
include(cmake/Layers.cmake)

add_layer(base USES expat::expat ICU::uc ICU::i18n TBB::tbb ${XXHASH_LIBRARY})
target_link_libraries(ck_base PUBLIC fmt::fmt)

add_layer(store ON base USES hwy::hwy ${XXHASH_LIBRARY})

add_layer(sql ON base)

add_layer(source ON sql
  USES absl::flat_hash_map AdbcDriverManager::adbc_driver_manager_shared ${DUCKDB_LIBRARY} ICU::uc ODBC::ODBC
  PostgreSQL::PostgreSQL ${GSSAPI_LIBRARY} ${CMAKE_DL_LIBS} CURL::libcurl LibArchive::LibArchive ZLIB::ZLIB
  nlohmann_json::nlohmann_json OpenSSL::Crypto ${SODIUM_LIBRARY} ${XXHASH_LIBRARY} ${ZSTD_LIBRARY}
  ${SNAPPY_LIBRARY})

add_layer(model ON source USES nlohmann_json::nlohmann_json ${XXHASH_LIBRARY})

add_layer(mining ON model store USES absl::flat_hash_map Eigen3::Eigen)

add_layer(dmx ON mining USES absl::flat_hash_map)

add_layer(data ON mining USES absl::flat_hash_map)

add_layer(scan ON data)

add_layer(semantic ON scan)

add_layer(mdx ON semantic)

add_layer(dax ON semantic)

add_layer(process ON scan dmx)

add_layer(refresh ON process)

add_layer(live ON process)

add_layer(engine ON mdx dax refresh live USES ${ZSTD_LIBRARY} ${SODIUM_LIBRARY})

add_layer(xmla ON engine)

add_layer(http ON xmla USES OpenSSL::SSL ZLIB::ZLIB Threads::Threads ${SODIUM_LIBRARY})
include(cmake/Console.cmake)

add_layer(cli ON http USES CLI11::CLI11 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
set_source_files_properties(src/cli/command_line.cpp PROPERTIES COMPILE_DEFINITIONS CUBEKILN_VERSION="${PROJECT_VERSION}")
set_source_files_properties(src/cli/command_line.cpp src/cli/arguments.cpp src/cli/configuration.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

# The inner loops of loading and scanning are written for the compiler's vectoriser.
set_source_files_properties(src/store/packed.cpp src/data/key_index.cpp src/scan/aggregator.cpp src/scan/axis.cpp
  src/scan/grouper.cpp src/process/moved_rows.cpp src/process/sum_table.cpp src/source/parquet/values.cpp
  src/source/parquet/direct.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

guide_fuzzers(ck_base ck_sql ck_source ck_model ck_semantic ck_mdx ck_dax ck_engine ck_xmla ck_http)

# The sanitizers bring an allocator of their own.
function(use_allocator program)
  if(NOT CUBEKILN_SANITIZE)
    target_sources(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src/allocator.cpp)
    target_link_libraries(${program} PRIVATE mimalloc)
  endif()
endfunction()

add_executable(cubekiln src/cli/main.cpp)
use_allocator(cubekiln)
target_link_libraries(cubekiln PRIVATE ck_cli OpenSSL::Crypto)

add_subdirectory(tools EXCLUDE_FROM_ALL)

enable_testing()
add_custom_target(tests)
add_suite(store ck_store hwy::hwy)
foreach(layer base sql source model mining dmx data scan semantic mdx dax process refresh)
  add_suite(${layer} ck_${layer})
endforeach()
add_subdirectory(tests EXCLUDE_FROM_ALL)
