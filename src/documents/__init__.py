"""Users' files as documents: JSON, CSV, workbooks, e-mail, PDF, Word and folders of them.

1. `reader` is the way in. Every format first becomes the same `rows`.
2. `json_rows` gives those of JSON files, and `corrections_log` those that `review` finished.
3. `tables` gives those of spreadsheets, by way of `columns` and `cells`. A CSV file comes from
   `delimited`, and a workbook from `workbook`, `cell_formats` and `office_zip`.
4. `folder` gives a row for each file, whose text comes from `pdf`, `word` or `mail`.
5. `html_text` reads HTML for the last two, with `html_tags`, `stylesheet`, `appearance`
   and `colours`.
6. `corpus` keeps the documents on disk, and `sample` takes those for --limit.
"""
