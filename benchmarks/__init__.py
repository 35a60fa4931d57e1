"""Measurements of accuracy and speed. Run each as `python3 -m benchmarks.NAME`."""
