"""What each exercise asks of one learner, and what the right answer is.

1. `dice` draws the learner's own values, and `questions` is the form of a prediction.
2. `contrasts`, `batches` with `shares`, and `puzzles` build the predictions.
3. `coding` has the coding tasks, with `toy` and `runner`, and `repairs` the schemas to mend.
4. `format1` keeps the questions that older work answered.
"""
