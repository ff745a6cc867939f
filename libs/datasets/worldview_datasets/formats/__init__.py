"""Readers that turn a file's bytes into a table or records."""
