"""The course to see and touch: `lab` in a browser, and `try` in a terminal.

1. `grammar`, `traces` and `scenes` record who chose each token, and `stepper` shows it.
2. `checker` judges an answer that is typed in. `live` and `playground` get one from a model.
3. `markdown` and `pages` turn lesson/ into pages, and `cards` turns its exercises into `forms`.
   `recital` prints a page in a terminal, and `report` shows the recorded run.
   `safeguards` adds up the recordings of `grounded` for the last core episode.
4. `desk` keeps the learner's files, and `routes` offers all of this to the server in web/.
"""
