"""Display orders of the classes: by name, support, metric value or similarity."""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import minimum_spanning_tree

from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.labels import sort_naturally
from cmwidget.metrics.catalog import recall
from cmwidget.metrics.metric import Metric

CLASS_ORDERS = ("labels", "name", "support", "metric", "similarity")
#: Limits the search for a class near the start of a chain, which keeps the linkage fast.
_MAX_PREFIX_LENGTH = 50


def get_ranking_metric(metric: Metric) -> Metric:
    """Return ``metric`` if it is per-class, and recall as the fallback if it is not."""
    return metric if metric.per_class else recall


def compute_class_order(count_table: CountTable, order: str, metric: Metric) -> Array:
    """Return the class indices in ``order``, one of ``CLASS_ORDERS``."""
    match order:
        case "name":
            return _sort_by_name(count_table)
        case "support":
            return np.argsort(-count_table.counts.support, kind="stable")
        case "metric":
            return _sort_by_metric(count_table, get_ranking_metric(metric))
        case "similarity":
            return _sort_by_similarity(count_table)
        case _:
            return np.arange(count_table.class_count)


def _sort_by_name(count_table: CountTable) -> Array:
    index_by_name = {name: index for index, name in enumerate(count_table.classes.names)}
    indices = [index_by_name[name] for name in sort_naturally(index_by_name)]
    duplicate_indices = sorted(set(range(count_table.class_count)) - set(indices))
    return np.array(indices + duplicate_indices)


def _sort_by_metric(count_table: CountTable, metric: Metric) -> Array:
    """Return the class indices from the worst value to the best."""
    values = metric.evaluate(count_table.counts)
    sort_keys = -values if metric.higher_is_better is False else values
    # An undefined value for a class with support, as when it is never predicted, ranks worst.
    is_ignored = np.isnan(sort_keys) & (count_table.counts.support > 0)
    return np.argsort(np.where(is_ignored, -np.inf, sort_keys), kind="stable")


def _sort_by_similarity(count_table: CountTable) -> Array:
    """Return a single-linkage order by confusion rate, joining chains at their nearer ends."""
    cells, class_count = count_table.cells, count_table.class_count
    errors = cells.select_cells(cells.actual != cells.predicted)
    rates = errors.values / count_table.counts.support[errors.actual]
    graph = csr_array((-rates, (errors.actual, errors.predicted)), (class_count, class_count))
    tree = minimum_spanning_tree(graph + graph.T).tocoo()
    chains = {index: [index] for index in range(class_count)}
    chain_ids = list(range(class_count))
    edges = np.column_stack([tree.row, tree.col])[np.argsort(tree.data, kind="stable")]
    for target, source in edges.tolist():
        if len(chains[chain_ids[target]]) < len(chains[chain_ids[source]]):
            target, source = source, target
        longer, shorter = chains[chain_ids[target]], chains.pop(chain_ids[source])
        if 2 * shorter.index(source) >= len(shorter):
            shorter.reverse()
        if target in longer[: min(len(longer) // 2, _MAX_PREFIX_LENGTH)]:
            longer[:0] = reversed(shorter)
        else:
            longer += shorter
        for index in shorter:
            chain_ids[index] = chain_ids[target]
    return np.concatenate(sorted(chains.values(), key=len, reverse=True))


def find_most_confused_classes(
    count_table: CountTable, max_count: int, required_index: int
) -> list[int]:
    """Return the class indices of the largest errors, pair by pair, and ``required_index``."""
    confusions = count_table.get_top_confusions(max_count**2)
    candidates = (index for actual, predicted, _ in confusions for index in (actual, predicted))
    indices = list(dict.fromkeys(candidates))[:max_count]
    return indices if required_index in indices else [*indices[: max_count - 1], required_index]
