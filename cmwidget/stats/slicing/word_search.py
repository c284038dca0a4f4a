"""Find the words whose presence in a text goes with a high score."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import reduce
from itertools import chain, count
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._typing import Array
from cmwidget.stats.slicing.search import (
    FeatureCombination,
    Finding,
    SliceSearch,
    compute_screening_threshold,
    compute_z_scores,
)
from cmwidget.stats.slicing.significance import GroupedRows

#: Han characters and emoji are written without spaces, so each one is a word.
_SINGLE_CHARACTER_WORDS = r"\u2600-\u27bf\u3400-\u9fff\U0001f300-\U0001faff"
#: `\w` omits the combining marks of Indic scripts, so words are defined by their separators.
_SEPARATORS = r"\s\x00-/:-@\[-`{-\xbf\u060c\u061f\u0964\u2000-\u206f\u3000-\u303f\ufe0f"
_LETTERS = f"[^{_SEPARATORS}{_SINGLE_CHARACTER_WORDS}]+"
_WORD = re.compile(f"{_LETTERS}(?:'{_LETTERS})*|[{_SINGLE_CHARACTER_WORDS}]")
_PRESENCE_MEMBERSHIP = np.array([[False, True]])
MAX_WORD_COUNT = 200


def split_words(text: Any) -> list[str]:
    """Return the lowercase words of `text`, or none if it is not a string.

    >>> split_words("Don’t STOP, e-mail 猫!")
    ["don't", 'stop', 'e', 'mail', '猫']
    """
    if not isinstance(text, str):
        return []
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))


@dataclass(frozen=True, kw_only=True, eq=False)
class WordFinding:
    word: str
    finding: Finding
    #: Which rows contain the word.
    row_mask: Array


def find_words(
    search: SliceSearch, rows: GroupedRows, texts: Sequence[Any], *, family_count: int
) -> tuple[list[WordFinding], int]:
    """Test every word that occurs in at least `search.min_size` samples.

    Parameters
    ----------
    rows
        The population.
    texts
        The text of each row.
    family_count
        The number of searches that share `search.alpha`.

    Returns
    -------
    At most `MAX_WORD_COUNT` significant words, and the number of words tested.
    """
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    documents = [dict.fromkeys(split_words(text)) for text in texts]
    word_indices = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(documents)), np.intp)
    offsets = np.cumsum([0, *map(len, documents)])
    occurrences = csr_array(
        (np.ones(len(word_indices)), word_indices, offsets), (len(texts), len(vocabulary))
    ).tocsc()

    population = search.population
    sizes = rows.sample_counts @ occurrences
    is_candidate = (sizes >= search.min_size) & (sizes < population.sample_count)
    candidate_count = int(np.count_nonzero(is_candidate))
    multiplier = family_count * max(candidate_count, 1)
    z_scores = reduce(
        np.maximum,
        (
            compute_z_scores(
                sizes=sizes,
                totals=(row_totals := statistic.compute_row_totals(rows)) @ occurrences,
                pool_sizes=np.array(population.sample_count),
                pool_totals=row_totals.sum(),
                variance=statistic.variance,
            )
            for statistic in population.statistics
        ),
    )
    is_candidate &= z_scores > compute_screening_threshold(search.alpha, multiplier)
    candidates = np.flatnonzero(is_candidate)
    words, findings = list(vocabulary), []
    for index in candidates[np.argsort(-z_scores[candidates], kind="stable")]:
        levels = np.zeros(len(texts), np.uint8)
        levels[occurrences.indices[occurrences.indptr[index] : occurrences.indptr[index + 1]]] = 1
        combination = FeatureCombination(
            search,
            replace(rows, levels={0: levels}),
            {0: _PRESENCE_MEMBERSHIP},
            multiplier=multiplier,
        )
        findings += [
            WordFinding(word=words[index], finding=finding, row_mask=levels.view(bool))
            for finding in combination.find_slices()
        ]
        if len(findings) == MAX_WORD_COUNT:
            break
    return findings, candidate_count
