"""Right answers as a student might write them, and a way to spoil them."""

from qkv.checking.checks import try_examples
from qkv_grader.course import stock_course
from qkv_grader.course.catalogue import run_as_notebook
from qkv_grader.engine import Job

STOCK = stock_course()
IMPORTS = {
    "03-attention": "import numpy as np; from scipy.special import softmax",
    "05-multi-head": "import math, torch; from torch import nn",
    "06-training": "import torch; from torch import nn; import torch.nn.functional as F",
}
ANSWERS = {
    "attention": """
def attention(Q, K, V, mask=None):
    d_k = Q.shape[-1]
    raw = Q @ K.swapaxes(-1, -2)
    scaled = raw / np.sqrt(d_k)
    if mask is not None:
        scaled = np.where(mask, scaled, -np.inf)
    w = np.nan_to_num(softmax(scaled, axis=-1))
    return w @ V, w
""",
    "self_attention": """
def self_attention(X, W_q, W_k, W_v, causal=False):
    T = X.shape[-2]
    q, k, v = X @ W_q, X @ W_k, X @ W_v
    wei = q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5
    if causal:
        wei = np.where(np.tri(T, dtype=bool), wei, -np.inf)
    wei = softmax(wei, axis=-1)
    return wei @ v, wei
""",
    "multi_head_attention": """
def multi_head_attention(X, W_q, W_k, W_v, W_o, n_heads, mask=None):
    B, T, C = X.shape
    q = (X @ W_q).view(B, T, n_heads, -1).transpose(1, 2)
    k = (X @ W_k).view(B, T, n_heads, -1).transpose(1, 2)
    v = (X @ W_v).view(B, T, n_heads, -1).transpose(1, 2)
    att = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])
    if mask is not None:
        att = att.masked_fill(~mask, -math.inf)
    att = att.softmax(dim=-1)
    if mask is not None:
        att = att.masked_fill(~mask, 0)
    y = (att @ v).transpose(1, 2).reshape(B, T, -1)
    return y @ W_o
""",
    "train_step": """
def train_step(model, optimizer, tokens, payloads, targets):
    optimizer.zero_grad()
    logits = model(tokens, payloads)[0].flatten(0, 1)
    loss = F.cross_entropy(logits, targets.flatten())
    loss.backward()
    optimizer.step()
    return loss.item()
""",
}

NO_SCALE = {"raw / np.sqrt(d_k)": "raw"}
SWAPPED = {"return w @ V, w": "return w, w @ V"}
DOT_T = {"K.swapaxes(-1, -2)": "K.T"}
NO_MASK = {"np.where(mask, scaled, -np.inf)": "scaled"}
NAN_ROW = {"np.nan_to_num(softmax(scaled, axis=-1))": "softmax(scaled, axis=-1)"}
BY_D_MODEL = {"sqrt(q.shape[-1])": "sqrt(C)"}
BARE_RESHAPE = {"(att @ v).transpose(1, 2)": "(att @ v)"}


def lesson_of(name):
    return next(a.id for a in STOCK.assignments() if name in [e.name for e in a.exercises])


def spoilt(name, *edits):
    """The imports are on line 1, and the `def` on line 2."""
    code = ANSWERS[name]
    for old, new in (pair for edit in edits for pair in edit.items()):
        assert old in code
        code = code.replace(old, new)
    return IMPORTS[lesson_of(name)] + code


def graded(engine, name, code):
    job = Job(lesson_of(name), "answer.py", code.encode(), only=[name])
    return engine.grade(job).result.items[0]


def in_handout(name, code):
    frozen = STOCK.lesson(lesson_of(name)).examples()
    return try_examples(name, run_as_notebook(code)[name], frozen).as_item(name)
