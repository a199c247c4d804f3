"""Wrong answers to `next_token_probabilities` and `generate`."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from qkv.mistakes import CHANGES_ARGUMENTS
from qkv_grader.authoring import edits_of

from .library_parts import chances


def next_token_probabilities(logits: Tensor, temperature: float, top_k: int) -> Tensor:
    count = min(top_k, len(logits))
    dropped = logits < logits.topk(count).values[-1]
    scaled = logits / temperature
    kept = scaled.masked_fill(dropped, -math.inf)
    return kept.softmax(-1)


def generate(
    logits_of: Callable[[Tensor], Tensor],
    ids: Tensor,
    draws: Tensor,
    temperature: float,
    top_k: int,
) -> Tensor:
    text = ids
    for draw in draws:
        row = logits_of(text)[-1]
        probabilities = chances(row, temperature, top_k)
        token = (probabilities.cumsum(0) <= draw).sum()
        text = torch.cat([text, token[None]])
    return text


choice = edits_of(next_token_probabilities)

choice.wrong(
    "temperature-after-softmax",
    "You divide by the temperature after a softmax.",
    "It divides the logits. Dividing the probabilities does not change their ratios.",
    divides_probabilities={
        "logits / temperature": "logits",
        "softmax(-1)": "softmax(-1) / temperature",
    },
    between_two_softmaxes={"logits /": "logits.softmax(-1) /"},
)
choice.wrong(
    "temperature-multiplies",
    "You multiply the logits by the temperature.",
    "A low temperature should widen the gaps between the logits.",
    times={"/ temperature": "* temperature"},
)
choice.wrong(
    "temperature-unused",
    "The temperature has no effect on your probabilities.",
    "It divides the logits, before the softmax. If you divide the probabilities and rescale them "
    "to a sum of 1, it cancels.",
    left_out={"/ temperature": ""},
)
choice.wrong(
    "top-k-unused",
    "Tokens outside the `top_k` keep their probability.",
    "Block their logits before the softmax, and check that the blocked ones are what goes in.",
    never_blocked={"kept.softmax": "scaled.softmax"},
)
choice.wrong(
    "top-k-zero-logit",
    "You give the dropped tokens a logit of 0, and a logit of 0 still earns probability.",
    "Which logit does `exp` turn into 0?",
    zeroed={"-math.inf": "0"},
)
choice.wrong(
    "top-k-finite-logit",
    "You give the dropped tokens a low logit, but not one that is low enough.",
    "The kept logits may be lower still. Which logit is below every number?",
    minus_a_thousand={"-math.inf": "-1000"},
)
choice.wrong(
    "top-k-not-rescaled",
    "You drop tokens after the softmax, so the rest add up to less than 1.",
    "Drop them before it, or divide by what is left.",
    zeroed_afterwards={"kept.softmax(-1)": "scaled.softmax(-1) * ~dropped"},
)
choice.wrong(
    "top-k-one-too-few",
    "You also drop the last of the `top_k` tokens.",
    "Only logits strictly below that one go.",
    not_strict={"logits <": "logits <="},
)
choice.wrong(
    "top-k-order-lost",
    "You return the kept probabilities alone, largest first.",
    "Entry i must belong to token i, so the result keeps the length and order of the logits.",
    sorted_values={"kept.softmax": "scaled.topk(count).values.softmax"},
)
choice.wrong(
    "top-k-too-large",
    "Your function fails when `top_k` exceeds the size of the vocabulary.",
    "All the tokens are kept then.",
    not_capped={"min(top_k, len(logits))": "top_k"},
)
choice.wrong(
    CHANGES_ARGUMENTS, divides_in_place={"logits / temperature": "logits.div_(temperature)"}
)

loop = edits_of(generate)

loop.wrong(
    "generate-wrong-row",
    "You pick from another row of logits than the last.",
    "Each row predicts the token after its own position. Only one of those is not known yet.",
    first_row={"[-1]": "[0]"},
)
loop.wrong(
    "generate-prompt-only",
    "Every token is picked by the logits at the end of the prompt.",
    "Run the model on the text with the new tokens appended, and take its last row.",
    never_fed_back={"logits_of(text)": "logits_of(ids)"},
)
loop.wrong(
    "generate-last-token-only",
    "You give the model only the latest token.",
    "`logits_of` keeps no cache, so it needs the whole text each time.",
    one_token={"logits_of(text)": "logits_of(text[-1:])"},
)
loop.wrong(
    "generate-greedy",
    "You take the likeliest token, whatever the draw.",
    "Compare the draw with the running total of the probabilities.",
    argmax={"(probabilities.cumsum(0) <= draw).sum()": "probabilities.argmax()"},
)
loop.wrong(
    "generate-one-draw",
    "You use the same draw for every token.",
    "Each new token has a draw of its own.",
    first_draw={"<= draw": "<= draws[0]"},
)
loop.wrong(
    "generate-total-not-above",
    "When a draw is 0, you can pick a token whose probability is 0.",
    "The running total must be strictly above the draw.",
    at_least={"<= draw": "< draw"},
)
loop.wrong(
    "generate-settings-unused",
    "The temperature or `top_k` has no effect on your text.",
    "Pass both on to `next_token_probabilities`.",
    no_temperature={"row, temperature": "row, 1.0"},
    no_top_k={"row, temperature, top_k": "row, temperature, len(row)"},
)
loop.wrong(
    "generate-drops-prompt",
    "You return the new tokens alone.",
    "The result starts with the prompt.",
    new_only={"return text": "return text[len(ids) :]"},
)
