# Other suites make the same calls under the sanitizers.
if(TILEPOSE_SANITIZE)
  return()
endif()

tilepose_add_test(docs_test SOURCES host_api_test.cpp quantize_test.cpp tiles_test.cpp
                  LIBRARIES tile_checks tilepose_piece_kernels)
add_test(NAME docs_quote_the_sources COMMAND ${TILEPOSE_PYTHON} ${PROJECT_SOURCE_DIR}/script/check/sync_snippets.py)
add_test(NAME sync_snippets_test COMMAND ${TILEPOSE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/sync_snippets_test.py)
