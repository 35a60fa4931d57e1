"""The instructor's side: from the files handed in to the marks that go back.

1. `classroom` has the steps in their order.
2. `download` reads the files, `senders` reads their names, and `hand_ins` keeps them from one
   download to the next. `roster` reads the class list, with `spreadsheets` and `exports`.
   `learners` then settles whose each file is, and `decisions` holds the instructor's rulings.
3. `grading` marks one learner's work, `marking_sheet` holds the marks given by hand, and `copying`
   raises flags. `points` reads and writes a mark.
4. `results` writes the tables, with `class_page` and `upload`. `gradescope` grades one submission.
"""
