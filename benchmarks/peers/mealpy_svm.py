"""mealpy's grey wolves over scikit-learn's SVC. Run in their own environment, with two .npz paths."""

import sys
import time

import numpy as np
from mealpy import GWO, FloatVar
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

data, start = np.load(sys.argv[1]), time.perf_counter()
scaler, y = MinMaxScaler().fit(data["x"]), data["y"]
z = scaler.transform(data["x"])
folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(z, y))


def machine(point: np.ndarray) -> SVC:
    negative, positive, gamma = 10**point
    return SVC(class_weight={0: negative, 1: positive}, gamma=gamma)


def g_mean(point: np.ndarray) -> float:
    label = np.empty(len(y))
    for train, held in folds:
        label[held] = machine(point).fit(z[train], y[train]).predict(z[held])
    return np.sqrt(label[y == 1].mean() * (1 - label[y == 0].mean()))


problem = {"obj_func": g_mean, "bounds": FloatVar([-1, -1, -2], [3, 3, 2]), "minmax": "max", "log_to": None}
model = machine(GWO.OriginalGWO(epoch=10, pop_size=20).solve(problem, seed=0).solution).fit(z, y)
seconds = time.perf_counter() - start
np.savez(sys.argv[2], seconds=seconds, label=model.predict(scaler.transform(data["asked"])))
