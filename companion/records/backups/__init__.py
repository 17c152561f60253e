"""Copies of the data folder: making one, restoring it, and taking deleted names out of them."""
