"""Reads a file of results into a proposal, which the owner can see and change before it is stored."""
