"""The command line, the launcher, monitoring and benchmarks."""

import sayso_core.privacy  # noqa: F401
