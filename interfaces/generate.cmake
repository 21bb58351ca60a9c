# Generates the files listed in `interfaces`, which may use the packages in `message_dependencies`.
foreach(dependency ament_cmake ament_cmake_python rosidl_default_generators ${message_dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

# The ROS wheels export include paths of the machine that built them.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported_targets})
  get_target_property(includes ${target} INTERFACE_INCLUDE_DIRECTORIES)
  if(includes)
    list(FILTER includes EXCLUDE REGEX "^/opt/python/")
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${includes}")
  endif()
endforeach()

if(SAYSO_PIP)
  # Only Python uses a pip install, and the C++ bindings are most of the build time.
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
endif()

rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${message_dependencies})

if(SAYSO_PIP)
  # Each of these files takes longer to read its headers than to compile.
  foreach(kind fastrtps_c introspection_c)
    set_target_properties(${PROJECT_NAME}__rosidl_typesupport_${kind} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  endforeach()

  # CMake refuses to export a path within the source folder, as NumPy's is when .venv lies there.
  set(bindings ${PROJECT_NAME}__rosidl_generator_py)
  get_target_property(includes ${bindings} INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(${bindings} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${includes}>")
endif()
