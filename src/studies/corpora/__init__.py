"""Seeded generators of the bundled documents, whose labels are right by construction.

Read `tickets`, which spells its amounts with `french`, and then `invoices`.
"""
