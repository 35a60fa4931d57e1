"""What every part needs: errors, the terminal, the operating system, and files in and out.

1. `errors` are the two ways to fail, `console` speaks to the user, and `paths` finds bundled files.
2. `textfile` reads a file as text, and `parsing` reads JSON and checks a table's keys.
3. `files` writes. It asks `inputs` what must not be a target, and `ledger` what must be kept.
4. `spreadsheet` writes safe CSV, `disk_dict` keeps values on disk, and `waiting` sits out HTTP 429.
5. `system` has all that differs between Windows and other systems.
"""
