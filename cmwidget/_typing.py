"""Type aliases that every layer shares."""

from typing import Any, Literal

import numpy as np

type Array = np.ndarray[Any, Any]
#: A class label as the user passed it: any hashable value. ``None`` is the class of missing values.
type Label = Any
type Average = Literal["macro", "micro", "weighted"]
type Normalize = Literal["true", "pred", "all"]
type Missing = Literal["raise", "drop", "keep"]
type ScoreType = Literal["probability", "logit", "decision"]
