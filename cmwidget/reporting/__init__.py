"""Explanations, reports and tables as text, HTML and LaTeX."""
