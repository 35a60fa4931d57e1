"""Numbers, dates, times and currencies as a text prints them. Nothing here knows a field or schema.

Each finder takes a text and returns its mentions in order. A form that can be read in two ways
keeps both readings. Read the modules in this order:

1. `mentions` is what a finder returns, and `folded_text` is the text made easy to search.
2. `languages` and `locales` load the words and conventions in configs/languages/.
3. `currencies` has `find_currencies`, and `currency_edges` says which figure each belongs to.
4. `dates` (`find_dates`) chooses among `date_shapes`, which uses `month_names` and `world_dates`.
   `partial_dates` (`find_partial_dates`) takes the days that are left.
5. `numbers` (`find_numbers`) joins `figures`, their `scales` and `signs`, `number_words` (from
   `number_word_tables`) and `east_asian_numbers`. It leaves out `non_numbers`.
6. `times` (`find_times`) uses `clock_shapes`. `fractions` (`find_fractions`) stands alone.
"""
