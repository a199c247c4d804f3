"""Each worked question's key by another route than its formula."""

import numpy as np


def weight(reference, dots, d_k):
    query, keys = np.eye(1, d_k), np.outer(dots, np.eye(1, d_k))
    return reference["softmax"](reference["scaled_scores"](query, keys))[0, 0]


def masked_output(reference, scores, values):
    allowed = np.array([[True, True, False]])
    return reference["masked_softmax"](np.array([scores], float), allowed) @ values


KEYS = {"q_worked_weight": weight, "q_worked_masked_output": masked_output}
