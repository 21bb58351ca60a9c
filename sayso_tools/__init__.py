"""The command line, the launcher, monitoring and benchmarks."""
