"""Usage: certify_script.py FILE ORDER

The steps of `pacile certify --kernel linear` on emotions, with the same split: read, choose the scaling and the
penalty by leave-one-out on the first part, choose the stake, and bound the Hamming loss on the other part.
"""
import json
import sys

import numpy as np
from scipy.io import arff
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler


def betting_bound(losses, stake, m):
    return (1 - np.exp(np.log1p(-stake * losses).mean() - np.log(20) / m)) / stake


cells = np.array(arff.loadarff(sys.argv[1])[0].tolist(), dtype=float)[np.fromfile(sys.argv[2])[2:].astype(int) - 1]
first, held = cells[:297], cells[297:]
best = None
for steps in ([StandardScaler(with_std=False)], [StandardScaler()], [StandardScaler(), Normalizer()]):
    ridge = RidgeCV(np.logspace(-2, 4, 19), scoring="neg_mean_squared_error", store_cv_results=True)
    model = make_pipeline(*steps, ridge).fit(first[:, :-6], first[:, -6:])
    predicted = ridge.cv_results_[:, :, list(ridge.alphas).index(ridge.alpha_)]
    losses = ((predicted > 0.5) != first[:, -6:]).mean(axis=1)
    if best is None or losses.mean() < best[0].mean():
        best = losses, model
stake = min(1 / (1 + 2 ** -np.arange(-8, 10.5, 0.5)), key=lambda stake: betting_bound(best[0], stake, len(held)))
losses = ((best[1].predict(held[:, :-6]) > 0.5) != held[:, -6:]).mean(axis=1)
print(json.dumps({"bound": betting_bound(losses, stake, len(held))}))
