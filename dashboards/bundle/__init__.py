"""Bundles: the folders that reproduce one bug each, without tensorhunt."""
