"""Usage: sweep_peer.py FILE TRAINING_ROWS. For sweep.lua: the least error of the peers on the other rows."""
import sys

import lightgbm
import numpy as np
import pandas as pd
from sklearn.tree import ExtraTreeClassifier

TREES, MOST_BOOSTED_CLASSES = 60, 20

table, count = pd.read_csv(sys.argv[1], dtype={"town": "category"}), int(sys.argv[2])
y, classes = pd.factorize(table.pop("y"))


def extra_trees():
    """One tree at a time, as each keeps a number for every node and class."""
    x, votes = table.assign(town=table.town.cat.codes).to_numpy(), np.zeros((len(y) - count, len(classes)))
    for seed in range(TREES):
        tree = ExtraTreeClassifier(max_features=min(x.shape[1], int(2 * x.shape[1] ** 0.5 + 1)), random_state=seed)
        votes[np.arange(len(votes)), tree.fit(x[:count], y[:count]).predict(x[count:])] += 1
    return votes.argmax(axis=1)


def boosted():
    return lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(table[:count], y[:count]).predict(table[count:])


peers = [extra_trees, boosted] if len(classes) <= MOST_BOOSTED_CLASSES else [extra_trees]
print(min(np.mean(peer() != y[count:]) for peer in peers))
