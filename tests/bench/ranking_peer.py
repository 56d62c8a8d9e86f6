"""Usage: ranking_peer.py FILE. The processor's seconds for LightGBM to learn a ranking, and to score 100 documents."""
import json
import statistics
import sys
import time

import lightgbm
import numpy
from sklearn.datasets import load_svmlight_file

SETTINGS = {"objective": "lambdarank", "num_leaves": 31, "learning_rate": 0.1, "max_bin": 255, "min_data_in_leaf": 20,
            "num_threads": 1, "verbose": -1}


def timed(rounds, action):
    times = []
    for _ in range(rounds):
        start = time.process_time()
        result = action()
        times.append(time.process_time() - start)
    return statistics.median(times), result


x, y, queries = load_svmlight_file(sys.argv[1], query_id=True)
sizes = numpy.unique(queries, return_counts=True)[1]
training, model = timed(3, lambda: lightgbm.train(SETTINGS, lightgbm.Dataset(x, y, group=sizes), 100))
documents = x[:100].toarray()
lists = documents.tolist()
predicting, _ = timed(1001, lambda: model.predict(documents, num_threads=1))
predicting_lists, _ = timed(1001, lambda: model.predict(lists, num_threads=1))
print(json.dumps({"training": training, "predicting": predicting, "predicting_lists": predicting_lists}))
