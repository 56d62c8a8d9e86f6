"""Usage: text_peer.py features|command|answer FILE

scikit-learn's TF-IDF on words (1-2) and characters (2-5) with LinearSVC, on a CSV of text and category. `command`
learns on the share of rows that `pacile certify` does, and takes the binomial bound on the others.
"""
import csv
import json
import sys
import time

import numpy as np
from scipy.stats import beta
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

with open(sys.argv[2], newline="", encoding="utf-8") as file:
    texts, classes = zip(*list(csv.reader(file))[1:])
features = make_union(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
                      TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def certify():
    order = np.random.default_rng(1).permutation(len(texts))
    first, held = np.split(order, [round(len(texts) / (1 + min(1, 1000 / len(texts)) ** 0.25))])
    model = make_pipeline(features, LinearSVC(C=0.5)).fit([texts[i] for i in first], [classes[i] for i in first])
    errors = int((model.predict([texts[i] for i in held]) != np.array(classes)[held]).sum())
    return model, beta.ppf(0.95, errors + 1, len(held) - errors)


if sys.argv[1] == "features":
    print(json.dumps({"seconds": min(seconds(lambda: features.fit_transform(texts)) for _ in range(2))}))
elif sys.argv[1] == "command":
    print(json.dumps({"bound": certify()[1]}))
else:
    pipeline, messages = certify()[0], texts[::20]
    # In its own order, the matrix of weights is copied at every call.
    pipeline[-1].coef_ = np.asfortranarray(pipeline[-1].coef_)
    print(json.dumps({"seconds": seconds(lambda: [pipeline.predict([text]) for text in messages]) / len(messages)}))
