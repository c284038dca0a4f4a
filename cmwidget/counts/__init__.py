"""Count tables, one-vs-rest counts, and the prediction table that links cells to samples."""
