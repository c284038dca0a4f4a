"""matplotlib drawing. ``plot`` methods and widgets render the heatmap with the same functions."""
