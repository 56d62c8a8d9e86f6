"""Usage: sequence_peer.py ALGORITHM TRAIN TEST MODEL

Trains python-crfsuite on a CoNLL file with the features of pacile's chain, tags another, and prints JSON.
"""
import json
import re
import resource
import sys
import time
from functools import lru_cache

import pycrfsuite

SETTINGS = {"lbfgs": {"c2": 0.1, "max_iterations": 100}, "ap": {"max_iterations": 10}}


def read(path):
    rows = []
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            cells = line.split()
            if cells:
                rows.append(cells)
            elif rows:
                yield list(zip(*rows))
                rows = []
    if rows:
        yield list(zip(*rows))


@lru_cache(maxsize=None)
def of_word(word):
    kinds = "".join("X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word)
    sizes = range(1, min(len(word), 4) + 1)
    own = ["bias", "w=" + word] + ["p=" + word[:n] for n in sizes] + ["s=" + word[-n:] for n in sizes]
    return own, word.lower(), re.sub(r"(.)\1+", r"\1", kinds)


def features(words, *columns):
    own, lower, shape = zip(*map(of_word, words))
    items = [list(each) for each in own]
    items[0].append("first")
    items[-1].append("last")
    for name, view in enumerate((lower, shape, *columns)):
        padded = ("", "", *view, "", "")
        for t, item in enumerate(items):
            a, b, c, d, e = padded[t:t + 5]
            item += (f"{name}a{a}", f"{name}b{b}", f"{name}c{c}", f"{name}d{d}", f"{name}e{e}",
                     f"{name}f{a}|{b}", f"{name}g{b}|{c}", f"{name}h{c}|{d}", f"{name}i{d}|{e}")
    return items


def main(algorithm, train, test, model):
    start = time.process_time()
    trainer = pycrfsuite.Trainer(algorithm, SETTINGS[algorithm], verbose=False)
    for *inputs, tags in read(train):
        trainer.append(features(*inputs), tags)
    trainer.train(model)
    trained = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    tagger, sequences = pycrfsuite.Tagger(), list(read(test))
    tagger.open(model)
    times = []
    for _ in range(3):
        start = time.process_time()
        predicted = [tagger.tag(features(*columns[:-1])) for columns in sequences]
        times.append(time.process_time() - start)
    shares = [sum(z != y for z, y in zip(tags, columns[-1])) / len(tags) for tags, columns in zip(predicted, sequences)]
    print(json.dumps({"training": trained, "tagging": sorted(times)[1], "megabytes": megabytes,
                      "loss": sum(shares) / len(shares)}))


main(*sys.argv[1:])
