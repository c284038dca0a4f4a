"""The public objects: matrices, groups, comparisons and threshold sweeps."""
