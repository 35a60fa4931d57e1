"""What is asked, and how. A task is data under configs/tasks/, never a branch in code.

1. `task` is the record, and `contract` says what "valid" and "the same" mean for it.
   `modes` are the ways of asking for it.
2. `taskfile` reads one. `instruction` fills in what a bare schema leaves out.
3. `examples` chooses the labelled examples to show, and `starter` writes the file for `init`.
"""
