"""Users' files as documents: JSON, CSV, workbooks, folders and e-mail.

1. `reader` is the way in. `sources` gives it the rows of JSON files and folders.
2. `tables` gives it those of spreadsheets, by way of `columns` and `cells`. A CSV file comes from
   `delimited`, and a workbook from `package`, `workbook` and `cell_formats`.
3. `mail` reads an e-mail, and `markup` its HTML, with `tags`, `stylesheet` and `looks`.
4. `corpus` keeps the documents on disk, and `sample` takes those for --limit.
"""
