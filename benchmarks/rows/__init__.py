"""The benchmarks. Each takes the rig, and fills rows of figures."""
