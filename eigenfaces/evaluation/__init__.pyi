from .comparison import Comparison, compare
from .embedding import Embedding, embed
from .identification import evaluate, evaluate_distances, evaluate_model
from .metrics import det_curve
from .pairs import PairEvaluation, evaluate_pairs
from .results import Evaluation

__all__ = [
    "Comparison",
    "Embedding",
    "Evaluation",
    "PairEvaluation",
    "compare",
    "det_curve",
    "embed",
    "evaluate",
    "evaluate_distances",
    "evaluate_model",
    "evaluate_pairs",
]
