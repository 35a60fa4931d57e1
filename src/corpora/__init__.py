"""Seeded generators of the bundled documents, whose labels are right by construction."""
