"""The course to see and touch: `lab` in a browser, and `try` in a terminal.

1. `markdown` and `episodes` read lesson/. `pages` shows it in a browser, with `cards` and `forms`
   for its exercises, and `read_episode` prints it in a terminal.
2. `grammar`, `traces` and `scenes` record who chose each token, and `stepper` shows it.
3. `checker` judges an answer that is typed in. `live` and `playground` get one from a model.
4. `report` shows the recorded run, and `safeguards` adds up the recordings of `grounded`.
5. `progress_files` keeps the learner's files, and `routes` offers all of this to the web server.
"""
