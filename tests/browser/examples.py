"""Example data, imported both by the tests and by the kernel that they drive."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.naive_bayes import GaussianNB

import cmwidget as cmw

cats = cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")
pets = cmw.ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], labels=["cat", "dog", "fish"])

digits = load_digits()
y = digits.target
old, new = (GaussianNB().fit(digits.data[:n], y[:n]).predict(digits.data) for n in (300, 900))

rng = np.random.default_rng(0)
spam = rng.random(3000) < 0.2
scores = 1 / (1 + np.exp(1.8 - 2.6 * spam - rng.normal(0, 1.3, 3000)))

# 1,000 classes. The second worst confusion is in a diagonal bin of the overview.
many_true = np.repeat(np.arange(1000), 20)
many_pred = np.where(rng.random(20_000) < 0.02, rng.integers(0, 1000, 20_000), many_true)
many_pred[many_true == 700] = 123
many_pred[np.flatnonzero(many_true == 400)[:9]] = 401

WIDGET_FACTORIES = {
    "two classes": lambda: cats.widget("precision", editable=True, selected=[("cat", "cat")]),
    "ten classes": lambda: cmw.explore(
        y, new, images=digits.images, metric="kappa", selected=[(2, 8)]
    ),
    "1,000 classes": lambda: cmw.explore(
        many_true, many_pred, data={"n": many_true / 7}, selected=[(7, 7)]
    ),
    "threshold": lambda: cmw.explore(spam, y_score=scores, metric="f1"),
    "prevalence": cats.prevalence_widget,
    "groups": lambda: cmw.explore(
        y,
        new,
        groups=np.arange(len(y)) % 3,
        metric="f1",
        average="macro",
        reference=0,
        columns=["kappa"],
    ),
    "sweep groups": lambda: cmw.explore(spam, y_score=scores, groups=np.arange(len(spam)) % 3),
    "comparison": lambda: cmw.compare(y, {"old": old, "new": new}).widget(showing="fixed"),
    "paint": lambda: cmw.exercises.paint(cats, "f1").widget(),
}
