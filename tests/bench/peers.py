"""Usage: peers.py FOLDER ROW

The peers' side of each row of the benchmark. Prints the median time, the peak memory and an answer as JSON.
Each row returns the work, what turns its result into the answer, and optionally what to do before each run.
"""
import json
import os
import re
import statistics
import sys
import time

import numpy as np

FOLDER, ROW = sys.argv[1:]
KAPPA, STD = 22, 1 / 22
PENALTY = KAPPA**2 / np.sqrt(593)


def load(name):
    cells = np.fromfile(f"{FOLDER}/{name}.bin")
    return cells[2:].reshape(int(cells[0]), int(cells[1]))


def scikit_learn():
    import sklearn
    import sklearn.kernel_ridge
    import sklearn.linear_model

    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    return sklearn


def embedded_emotions():
    x, y = load("standard_x"), load("standard_y")
    pairs = np.stack([1 - y, y], axis=2).reshape(len(y), -1)
    return x, y, np.hstack([np.ones((len(y), 1)), -pairs / np.sqrt(6)])


def dense_ridge():
    ridge = scikit_learn().linear_model.Ridge(alpha=200.0, solver="cholesky", copy_X=False)
    inputs, y, probe = [], load("dense_y"), load("dense_x")[:5].copy()

    def reload():
        """Without its copy, Ridge centres x in place."""
        inputs.clear()
        inputs.append(load("dense_x"))

    return lambda: ridge.fit(inputs[0], y), lambda model: model.predict(probe)[:, 0], reload


def sparse_ridge():
    import scipy.sparse

    x, y = scipy.sparse.csr_array(load("bibtex_x")), load("bibtex_y")
    ridge = scikit_learn().linear_model.Ridge(alpha=1e-3 * len(y), solver="cholesky", fit_intercept=False, copy_X=False)
    return lambda: ridge.fit(x, y), lambda model: model.predict(x[:5])[:, 0]


def leave_one_out():
    x, y = load("standard_x")[:, :-1].copy(), load("standard_y")
    ridge = scikit_learn().linear_model.RidgeCV(alphas=len(y) * np.logspace(-5, 1, 13))
    return lambda: ridge.fit(x, y), lambda model: [model.alpha_ / len(y), *model.predict(x[:1])[0]]


def kernel_ridge():
    x, y = load("scene_x"), load("scene_y")
    ridge = scikit_learn().kernel_ridge.KernelRidge(alpha=1e-4 * len(y), kernel="rbf", gamma=0.1)
    return lambda: ridge.fit(x, y), lambda model: model.predict(x[:5])[:, 0]


def algorithm_1():
    x, _, targets = embedded_emotions()
    beta = STD**2 * targets.shape[1] * np.einsum("ij,ij->i", x, x)

    def descend():
        w = np.zeros((x.shape[1], targets.shape[1]))
        for _ in range(2000):
            residuals = targets - x @ w
            residuals /= np.sqrt(beta + np.einsum("ij,ij->i", residuals, residuals))[:, None]
            w -= 1e-4 * (2 * PENALTY * w - x.T @ residuals / len(x))
        return w

    return descend, lambda w: -np.sqrt(6) * (x[:5] @ w)[:, 2]


def algorithm_2():
    x, _, targets = embedded_emotions()
    columns, wanted = np.ascontiguousarray(x.T), np.ascontiguousarray(targets.T)

    def descend():
        rng, w = np.random.Generator(np.random.SFC64(1)), np.zeros((13, 73))
        for _ in range(50):
            noise = rng.standard_normal((20, 13, 73))
            residuals = ((w + STD * noise).reshape(-1, 73) @ columns).reshape(20, 13, -1)
            residuals -= wanted
            losses = np.sqrt(np.einsum("kdi,kdi->ki", residuals, residuals)).mean(axis=1)
            w -= 1e-4 * (np.tensordot(losses, noise, 1) / (20 * STD) + 2 * PENALTY * w)
        return w

    return descend, lambda w: [np.linalg.norm(w)]


def sampling(fold=False):
    x, y, _ = embedded_emotions()
    mean = load("posterior_mean")

    def draw():
        weights = mean + STD * np.random.Generator(np.random.SFC64(1)).standard_normal((1000, 13, 73))
        if fold:
            return ((weights[:, 1::2] - weights[:, 2::2]).reshape(-1, 73) @ x.T > 0).reshape(1000, 6, -1)
        scores = (weights.reshape(-1, 73) @ x.T).reshape(1000, 13, -1)
        return scores[:, 1::2] > scores[:, 2::2]

    return draw, lambda samples: [np.mean(samples != y.T)]


def folded_sampling():
    """As pacile does, it multiplies only by the difference of each label's two rows."""
    return sampling(fold=True)


def predict_one():
    x, y = load("emotions_x"), load("emotions_y")
    model, row = scikit_learn().linear_model.Ridge(alpha=0.01 * len(y)).fit(x, y), x[:1]

    def predict():
        for _ in range(1000):
            labels = model.predict(row) > 0.5
        return labels

    return predict, lambda labels: labels[0]


def predict_one_linear():
    x, y = load("emotions_x"), load("emotions_y")
    model = scikit_learn().linear_model.Ridge(alpha=0.01 * len(y)).fit(x, y)
    return predict_one()[0], lambda _: [((model.predict(x) > 0.5) != y).mean()]


def checksum(x, y):
    return [x[0, 0], x[-1, -1], np.linalg.norm(x), y.sum()]


def read_jsonl():
    import pandas

    def answer(frame):
        return [len(frame), sum(request["bytes"] for request in frame["request"]),
                int((frame["verdict"] == "ok").sum())]

    # pandas leaves the nested object, the list and the categories as Python's objects.
    return lambda: pandas.read_json(f"{FOLDER}/log.jsonl", lines=True), answer


def read_csv():
    import pandas

    def read():
        return pandas.read_csv(f"{FOLDER}/yeast.csv", dtype=float, na_filter=False, low_memory=False).to_numpy()

    return read, lambda cells: checksum(cells[:, :103], cells[:, 103:])


def read_arff():
    import scipy.io.arff

    def answer(records):
        cells = np.array(records.tolist(), dtype=float)
        return checksum(cells[:, :103], cells[:, 103:])

    return lambda: scipy.io.arff.loadarff(os.environ["PACILE_DATA"] + "/yeast.arff")[0], answer


def versions():
    import pandas
    import scipy
    import threadpoolctl

    libraries = [f"{module.__name__} {module.__version__}" for module in (scikit_learn(), np, scipy, pandas)]
    blas = next(pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas")
    text = f"{blas['internal_api']} {blas['version']} ({blas['architecture']})"
    return {"text": ", ".join([*libraries, text]), "threads": blas["num_threads"]}


def measure(work, answer, before=lambda: None):
    before()
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    result, times, stop = work(), [], time.perf_counter() + 1
    while len(times) < 3 or time.perf_counter() < stop:
        result = None
        before()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    with open("/proc/self/status") as status:
        megabytes = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) / 1024
    return {"seconds": statistics.median(times), "megabytes": megabytes, "answer": [*map(float, answer(result))]}


print(json.dumps(versions() if ROW == "versions" else measure(*globals()[ROW]())))
