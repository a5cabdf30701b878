"""The benchmark. Each module with a `run(bench)` is a group of workloads."""
