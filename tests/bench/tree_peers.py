"""Usage: tree_peers.py FOLDER ROW

LightGBM's side of the benchmark's rows on trees. Every eleventh row is held out, and the answer is its log loss.
The row default_adult is a whole script: it reads the file, fits once, and bounds the error on the held share.
"""
import ctypes
import json
import os
import re
import statistics
import sys
import time

import lightgbm
import numpy as np
import pandas

FOLDER, ROW = sys.argv[1:]
FILES = {"adult": ("adult-train", None, 14), "diamonds": ("diamonds", 0, "cut")}


def read(name):
    """The rows, with each category as its code; their classes; and which columns are categories."""
    if name == "million":
        x, y = (np.fromfile(f"{FOLDER}/million_{part}.bin") for part in "xy")
        return x.reshape(len(y), -1), y.astype(int) - 1, []
    file, header, target = FILES[name]
    frame = pandas.read_csv(f"{os.environ['PACILE_DATA']}/tables/{file}.csv", header=header)
    y = frame.pop(target).astype("category").cat.codes.to_numpy()
    categories = [place for place, kind in enumerate(frame.dtypes) if not pandas.api.types.is_numeric_dtype(kind)]
    for column in frame.columns[categories]:
        frame[column] = frame[column].astype("category").cat.codes
    return frame.to_numpy(float), y, categories


def fit(x, y, categories):
    objective = {"objective": "binary"} if y.max() == 1 else {"objective": "multiclass", "num_class": y.max() + 1}
    return lightgbm.train({**objective, "verbose": -1}, lightgbm.Dataset(x, y, categorical_feature=categories))


def median_time(work):
    times, stop = [], time.perf_counter() + 1
    while len(times) < 3 or time.perf_counter() < stop:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def by_python(model, rows):
    return lambda: [model.predict(row, num_threads=1) for row in rows]


def by_c(model, rows):
    """LGBM_BoosterPredictForMatSingleRowFast, which the Python package does not offer."""
    library, config, doubles = lightgbm.basic._LIB, ctypes.c_void_p(), 1
    library.LGBM_BoosterPredictForMatSingleRowFastInit(
        model._handle, 0, 0, -1, doubles, rows[0].size, b"num_threads=1", ctypes.byref(config))
    call, pointers = library.LGBM_BoosterPredictForMatSingleRowFast, [ctypes.c_void_p(row.ctypes.data) for row in rows]
    length, out = ctypes.byref(ctypes.c_int64()), (ctypes.c_double * 8)()
    return lambda: [call(config, pointer, length, out) for pointer in pointers]


def measure(name, job):
    x, y, categories = read(name)
    held = np.arange(len(y)) % 11 == 10
    learnt, x, y = (x[~held], y[~held], categories), x[held], y[held]
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    start = time.perf_counter()
    model = fit(*learnt)
    seconds = time.perf_counter() - start
    if job:
        rows = [x[row:row + 1].copy() for row in range(1000)]
        seconds = median_time((by_python if job == "row" else by_c)(model, rows))
    elif name != "million":
        seconds = median_time(lambda: fit(*learnt))
    with open("/proc/self/status") as status:
        megabytes = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) / 1024
    chances = model.predict(x)
    chances = np.stack([1 - chances, chances], axis=1) if chances.ndim == 1 else chances
    return {"seconds": seconds, "megabytes": megabytes, "answer": [-np.log(chances[np.arange(len(y)), y]).mean()]}


def certify_adult():
    from scipy.special import betaincinv

    x, y, categories = read("adult")
    first, held = np.split(np.random.default_rng(1).permutation(len(y)), [22953])
    errors = ((fit(x[first], y[first], categories).predict(x[held]) > 0.5) != y[held]).sum()
    return {"bound": betaincinv(errors + 1, len(held) - errors, 0.95)}


parts = re.match("trees_([a-z]+)_?(.*)", ROW)
print(json.dumps(measure(*parts.groups()) if parts else certify_adult()))
