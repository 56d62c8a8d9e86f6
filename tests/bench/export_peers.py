"""Usage: export_peers.py DATA trees|words|grams

Fits the usual Python model on the same file as the export, and prints its seconds for one row on one thread.
"""
import csv
import sys
import time

import pandas as pd

DATA, ROW = sys.argv[1:]


def trees():
    import lightgbm

    table = pd.read_csv(f"{DATA}/tables/adult-train.csv", header=None, skipinitialspace=True)
    categories = [column for column in table if not pd.api.types.is_numeric_dtype(table[column])]
    for column in categories:
        table[column] = pd.factorize(table[column])[0]
    x, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1]
    settings = {"objective": "binary", "num_leaves": 31, "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y, categorical_feature=categories[:-1]), 100)
    # Its fastest way in: the booster itself, on a row that is already an array of codes.
    return lambda row: booster.predict(row, num_threads=1), [x[row:row + 1].copy() for row in range(2000)]


def texts(with_grams):
    import sklearn
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    table = pd.read_csv(f"{DATA}/text/sms.tsv", sep="\t", header=None, quoting=csv.QUOTE_NONE)
    features = TfidfVectorizer()
    if with_grams:
        features = make_union(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
                              TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True))
    pipeline = make_pipeline(features, LinearSVC()).fit(table[1], table[0])
    return pipeline.predict, [[text] for text in table[1][:2000]]


answer, rows = trees() if ROW == "trees" else texts(ROW == "grams")
for row in rows[:200]:
    answer(row)
start = time.process_time()
for row in rows:
    answer(row)
print((time.process_time() - start) / len(rows))
