"""How well a model does on photos that it has not seen.

>>> evaluate("datasets/orl", recipe="robust").rank1
"""

from eigenfaces.evaluation.protocols import evaluate, evaluate_model
from eigenfaces.evaluation.results import Evaluation

__all__ = ["Evaluation", "evaluate", "evaluate_model"]
