"""The search for column values and words that go with a model's errors."""
