"""numpy and scipy, answering the kernel benchmark's requests, one JSON line each."""

import json
import sys
import time

import numpy as np
from threadpoolctl import ThreadpoolController

blas = ThreadpoolController().select(user_api="blas")


def softmax(x):
    powers = x - x.max(axis=1, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def csr_times_vector(values, columns, positions, x):
    from scipy.sparse import csr_array

    matrix = csr_array((values, columns, positions), shape=(len(positions) - 1, len(x)))
    return lambda: matrix @ x


# Each takes the inputs and gives what is timed.
JOBS = {
    "matmul": lambda a, b: lambda: a @ b,
    "matmulTransposed": lambda a, b: lambda: a.T @ b.T,
    "arithmetic": lambda a, b, c: lambda: np.maximum(a * b + c, 0) * a,
    "gate": lambda a, b, c: lambda: np.tanh(a * b + c) * np.exp(c),
    "softmax": lambda x: lambda: softmax(x),
    "sum": lambda x: x.sum,
    "rowSums": lambda x: lambda: x.sum(axis=1),
    "rowMaxima": lambda x: lambda: x.max(axis=1),
    "columnSums": lambda x: lambda: x.sum(axis=0),
    "csrTimesVector": csr_times_vector,
}


def describe():
    libraries = [
        f"{each['internal_api']} {each['version']} with its {each.get('architecture')} kernel"
        for each in blas.info()
    ]
    return ", ".join([f"numpy {np.__version__}", *libraries])


def prepare(job, inputs, output):
    global run
    arrays = (np.fromfile(each["path"], each["type"]).reshape(each["shape"]) for each in inputs)
    run = JOBS[job](*arrays)
    with blas.limit(limits=1):
        np.asarray(run(), np.float64).tofile(output)


def measure(repeats, threads):
    with blas.limit(limits=threads):
        start = time.perf_counter_ns()
        for _ in range(repeats):
            run()
        return (time.perf_counter_ns() - start) / repeats


REQUESTS = {"describe": describe, "prepare": prepare, "measure": measure}

for line in sys.stdin:
    name, fields = json.loads(line)
    print(json.dumps(REQUESTS[name](**fields)), flush=True)
