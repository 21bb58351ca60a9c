"""MuJoCo bodies behind the drivers' Protocols, and the scenes round them."""

import os
from ctypes.util import find_library

# MuJoCo picks its renderer on import, and fails there if the library is missing. Physics must work without one.
os.environ.setdefault("MUJOCO_GL", "egl" if find_library("EGL") else "osmesa" if find_library("OSMesa") else "disable")
