"""Wrong answers to `token_losses`."""

import torch
from torch import Tensor

from qkv_grader.authoring import edits_of


def token_losses(logits: Tensor, ids: Tensor) -> Tensor:
    rows, targets = logits[:-1], ids[1:]
    logs = rows.log_softmax(-1)
    losses = -logs[torch.arange(len(targets)), targets]
    return losses


edits = edits_of(token_losses)

edits.wrong(
    "loss-not-shifted",
    "You score each row of logits against the token at its own position.",
    "The model has already read that token. Row t predicts the token after it.",
    no_shift={"logits[:-1], ids[1:]": "logits, ids"},
    both_lose_the_last={"ids[1:]": "ids[:-1]"},
    both_lose_the_first={"logits[:-1]": "logits[1:]"},
)
edits.wrong(
    "loss-shifted-backwards",
    "You score each row of logits against the token before it.",
    "The last row has no next token, and the first token has no row that predicts it.",
    backwards={"logits[:-1], ids[1:]": "logits[1:], ids[:-1]"},
)
edits.wrong(
    "loss-softmax-twice",
    "Your logits go through softmax twice.",
    "`log_softmax` and `cross_entropy` both take logits, and apply the softmax themselves.",
    twice={"rows.log_softmax": "rows.softmax(-1).log_softmax"},
)
edits.wrong(
    "loss-softmax-axis",
    "Your softmax runs over the positions.",
    "Each position shares out its probability over the vocabulary, the last axis.",
    over_positions={"log_softmax(-1)": "log_softmax(0)"},
    over_all_positions={"rows.log_softmax(-1)": "logits.log_softmax(0)"},
)
edits.wrong(
    "loss-log-of-zero",
    "A very unlikely token gets the wrong loss, since its probability rounds to 0.",
    "Do not form the probability and then take its logarithm. `log_softmax` does both at once.",
    log_of_softmax={"log_softmax(-1)": "softmax(-1).log()"},
)
edits.wrong(
    "loss-sign",
    "Your losses are negative.",
    "The logarithm of a probability is at most 0, and the loss is its negative.",
    no_minus={"-logs": "logs"},
)
edits.wrong(
    "loss-averaged",
    "You return the mean of the losses.",
    "Keep one loss for each prediction. `cross_entropy` averages unless you tell it not to.",
    mean={"return losses": "return losses.mean()"},
)
edits.wrong(
    "loss-whole-columns",
    "You take every target's column from every row.",
    "Each row needs just one entry. Index with the rows' numbers and the targets together.",
    columns={"torch.arange(len(targets))": ":"},
)
