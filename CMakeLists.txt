# colcon builds the whole package from here. Under pip, setup.py runs this for the interfaces and share/ alone.
cmake_minimum_required(VERSION 3.20)
project(sayso)

option(SAYSO_PIP "Build for pip, which installs the Python packages itself" OFF)

set(message_dependencies action_msgs builtin_interfaces geometry_msgs std_msgs)
set(interface_root "${CMAKE_CURRENT_SOURCE_DIR}/interfaces")
file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${interface_root}"
  interfaces/msg/*.msg interfaces/srv/*.srv interfaces/action/*.action)
list(TRANSFORM interfaces PREPEND "${interface_root}:")
include(interfaces/generate.cmake)
ament_export_dependencies(rosidl_default_runtime)

install(DIRECTORY config launch resource DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES plugin.xml DESTINATION share/${PROJECT_NAME})

if(SAYSO_PIP)
  # pip writes the package's metadata, and ament's would shadow it.
  install(CODE "
    file(GLOB stray \"\${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}/sayso-*.egg-info\")
    file(REMOVE_RECURSE \${stray})")
else()
  foreach(package action_executor llm_planner sayso_core sayso_drivers sayso_kinematics sayso_perception sayso_ros
      sayso_sim sayso_voice)
    ament_python_install_package(${package})
  endforeach()
  # The executables are the entry points in setup.cfg.
  ament_python_install_package(sayso_tools SCRIPTS_DESTINATION lib/${PROJECT_NAME})
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/ament_cmake_python/sayso_tools/scripts/sayso" DESTINATION bin)

  if(BUILD_TESTING)
    find_package(ament_cmake_pytest REQUIRED)
    set(SAYSO_TESTS test CACHE STRING "The folder or file of tests that `colcon test` runs")
    ament_add_pytest_test(sayso_pytest ${SAYSO_TESTS} TIMEOUT 1800 WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
endif()

ament_package()
