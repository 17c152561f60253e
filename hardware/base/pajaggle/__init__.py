"""Pajaggle's boards."""
