"""The subset of JSON Schema that is supported. Nothing here knows a task or a document.

1. `validator` says how a value breaks a schema, with the help of `references` and `formats`.
2. `fields` gives each part of a schema or a value a path, and `spans` finds it in an answer's text.
   `decimals` reads a number that stands in quotes.
3. `schemafile` reads a schema, and `keywords` refuses one that could not be checked.
4. `patterns` reads a regular expression into `characters`, and `matching` tries it on a text.
5. `dialect` and `enginepattern` rewrite a schema into what the engine can enforce.
"""
