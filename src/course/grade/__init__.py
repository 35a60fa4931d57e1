"""The instructor's side: from the files handed in to the marks that go back.

1. `classroom` has the steps in their order.
2. `download`, `hand_ins` and `learners` find who handed in what. `roster` reads the class list,
   with `sheets` and `schools`, and `decisions` holds the instructor's rulings.
3. `grading` marks one learner's work in `points`, `marking_sheet` holds the marks given by hand,
   and `copying` raises flags.
4. `results` writes the tables, with `class_page` and `upload`. `gradescope` grades one submission.
"""
