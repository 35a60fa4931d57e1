"""Users' files as documents: JSON, CSV, workbooks, folders and e-mail. Start at reader.py."""
