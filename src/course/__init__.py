"""Exercises, progress and grading."""
