"""The two studies that can be repeated here: r4's tickets, and the invoices.

1. `corpora` generates the documents of both, and `checker` tests r4's checker.
2. `invoice_study` takes that study's counts from a run, and `r4_claims` tests r4's claims on one.
3. `published` reads the published figures and judges each claim, and `tables` lays them out.
4. `named_tables` has every table that the docs take from a recording.
"""
