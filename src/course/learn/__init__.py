"""The learner's side of the course.

`course` knows what is done and takes an answer. `dialogue` asks at a terminal, and `worksheet` in
a text file.
"""
