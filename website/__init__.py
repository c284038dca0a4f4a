"""Build the lessons and the manual into a static site with Sphinx."""
