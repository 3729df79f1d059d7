# The console: Vite builds web/ and writes a source file that embeds the result, which becomes part of the layer http.
find_program(NPM_PROGRAM npm REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
set(packages ${web}/node_modules/.package-lock.json)
set(embedding ${PROJECT_BINARY_DIR}/web/console_files.cpp)

add_custom_command(OUTPUT ${packages} DEPENDS ${web}/package-lock.json WORKING_DIRECTORY ${web}
  COMMAND ${NPM_PROGRAM} ci --include=dev --loglevel=error COMMENT "Installing the console's packages" VERBATIM)
add_custom_target(console_packages DEPENDS ${packages})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(OUTPUT ${embedding} WORKING_DIRECTORY ${web}
  DEPENDS console_packages ${packages} ${sources} ${web}/index.html ${web}/vite.config.ts ${web}/embed.ts ${web}/tsconfig.json
  COMMAND ${NPM_PROGRAM} run --silent build -- --logLevel warn --outDir ${PROJECT_BINARY_DIR}/web/files
  COMMENT "Building the console" VERBATIM)

# A target of its own, so that no other file waits for Vite.
add_library(ck_console_files STATIC ${embedding})
target_include_directories(ck_console_files PRIVATE ${PROJECT_BINARY_DIR}/include/http)
target_link_libraries(ck_http PRIVATE ck_console_files)
