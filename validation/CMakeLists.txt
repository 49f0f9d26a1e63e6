# Kernels are compiled at run time with NVRTC, so this is all plain C++. The runtime is linked statically and
# finds the driver by itself, which lets the probe start, and say what is missing, on a machine without one.
file(GLOB probe_sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(smsim-probe ${probe_sources})
target_include_directories(smsim-probe PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(smsim-probe PRIVATE smsim_core CLI11::CLI11 CUDA::cudart_static CUDA::nvrtc)
