"""Intervals, tests and searches on counts and scores."""
