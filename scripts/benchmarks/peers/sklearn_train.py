"""Eigenfaces in scikit-learn: FOLDER MODEL [--cross-validate]. Reads, fits, and saves."""

import pickle
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

paths = sorted(Path(sys.argv[1]).glob("*/*.pgm"))
samples = np.array([np.asarray(Image.open(path)).ravel() for path in paths], np.float32)
labels = [path.parent.name for path in paths]
# It is told how many components 90% takes, so that it can use its fastest solver.
model = make_pipeline(
    PCA(111, svd_solver="randomized", random_state=0), KNeighborsClassifier(1, metric="cosine")
)
if "--cross-validate" in sys.argv:
    print(cross_val_score(model, samples, labels, cv=5).mean())
Path(sys.argv[2]).write_bytes(pickle.dumps(model.fit(samples, labels)))
