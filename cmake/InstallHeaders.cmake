# Run at install time, with `source` naming the checkout. Installs the public headers, which docs/embedding.md
# lists, and whatever they include.

file(GLOB pending RELATIVE ${source} ${source}/firmware_cmds/abi/*.hpp)
list(APPEND pending
  base/params/reader.hpp
  host_driver/modes/parts/kernel_buffers.hpp
  host_driver/modes/parts/pieces.hpp
  host_driver/modes/table.hpp
  host_driver/verbs/fmr.hpp
  host_driver/verbs/region.hpp
  host_driver/verbs/window.hpp
  model/adapter/adapter.hpp
  model/fabric/dma_extension.hpp
  model/fabric/interrupt_target.hpp
  model/fabric/link.hpp
  report/comparison_text.hpp
  studies/comparison.hpp
  testbench/configure.hpp)

set(installed "")
while(pending)
  list(POP_FRONT pending header)
  list(FIND installed ${header} position)
  if(position EQUAL -1)
    list(APPEND installed ${header})
    get_filename_component(folder ${header} DIRECTORY)
    file(INSTALL ${source}/${header} DESTINATION ${CMAKE_INSTALL_PREFIX}/include/hcasim/${folder})
    file(STRINGS ${source}/${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND pending ${includes})
  endif()
endwhile()
