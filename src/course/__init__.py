"""The course, as far as the learner's side (`learn`) and the instructor's (`grade`) share it.

1. `work` is a learner's file, and `syllabus` lists the exercises.
2. `kinds` and `fixed_questions` say how each behaves, and `exercises` draws a learner's own
   questions. The steps of episode 9's `experiment` and of the `capstone` are kinds too.
3. `assignment` is a choice among them, read by `assignment_file`. `wording` lays text out.
4. `numbers` reads a typed number or share, and `work_limit` bounds the time to mark a hand-in.
"""
