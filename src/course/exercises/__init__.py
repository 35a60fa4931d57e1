"""What each exercise asks of one learner, and what the right answer is.

The words are in lesson/exercises.toml. The code here draws the values that fill them in.

1. `dice` draws the learner's own values, and `questions` is the form of a prediction.
2. `contrasts`, `shares` and `puzzles` build the predictions.
3. `coding` has the coding tasks, with `toy` and `runner`, and `repairs` the schemas to mend.
4. `format1` keeps the questions that older work answered.
"""
