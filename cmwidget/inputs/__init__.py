"""Parsing, validation and encoding of user input, from any container or engine."""
