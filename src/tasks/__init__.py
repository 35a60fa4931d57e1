"""What is asked: task files, the schema subset and its validator."""
