"""One module per panel. Its component is in ``frontend/src/panels``."""
