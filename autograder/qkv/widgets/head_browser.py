"""Browsing a real model's heads, on a sentence that the learner types."""

import base64
from typing import TYPE_CHECKING, Any

from qkv.language import tr
from qkv.widgets.base import show_widget

if TYPE_CHECKING:
    from qkv.gpt2 import Gpt2

SENTENCE = "The cat sat by the door, and the dog sat by the cat."
# What the tokenizer gives for a token that is only some of a character's bytes.
FRAGMENT = "\ufffd"


def heads(model: "Gpt2 | None", text: str = SENTENCE, layer: int = 0, head: int = 0) -> None:
    """Show every head of `model`, from `gpt2.load()`, starting at one text, layer and head."""
    from qkv import gpt2
    from qkv.widgets.still_pictures import head_picture

    if not gpt2.is_loaded(model):
        return
    if not isinstance(model, gpt2.Gpt2):
        raise TypeError(tr("`model` must be what `gpt2.load()` returned."))
    start = {
        "layer": _index("layer", layer, len(model.layers)),
        "head": _index("head", head, model.n_heads),
    }
    reading = read(model, text)
    stand_in = {"text/plain": reading.get("problem") or _words()["chosen"].format(**start)}
    if "problem" not in reading:
        ids = model.encode(reading["text"])
        weights = model.attention_weights(ids)[start["layer"], start["head"]].numpy()
        stand_in["image/png"] = head_picture(weights, model.labels(ids), stand_in["text/plain"])
    content = {"layers": len(model.layers), "heads": model.n_heads, "start": start}
    content |= {"reading": reading, "words": _words()}
    show_widget("heads", content, stand_in, answer=lambda sent: read(model, sent["text"]))


def read(model: "Gpt2", typed: object) -> dict[str, Any]:
    """The tokens and attention weights of a text, or a `problem` that the learner can put right."""
    from qkv.gpt2 import MAX_TOKENS

    # A browser can send half of a surrogate pair, which the tokenizer refuses.
    text = str(typed).encode(errors="replace").decode()
    if not text.strip():
        return {"text": text, "problem": tr("Type a sentence first.")}
    ids, limit = model.encode(text), min(MAX_TOKENS, model.network.config.n_positions)
    if not 2 <= len(ids) <= limit:
        problem = tr("Use a sentence of 2 to {limit} tokens. This one has {count}.")
        return {"text": text, "problem": problem.format(limit=limit, count=len(ids))}
    tokens = [model.decode(token) for token in ids]
    hundredths = (100 * model.attention_weights(ids)).round().byte()
    return {
        "text": text,
        "tokens": [token.strip() or ("↵" if "\n" in token else "␣") for token in tokens],
        "has_fragments": any(FRAGMENT in token for token in tokens),
        # (layers, heads, T, T), a byte each.
        "weights": base64.b64encode(hundredths.numpy().tobytes()).decode(),
    }


def _index(name: str, given: Any, count: int) -> int:
    if given not in range(count):
        words = tr("`{name}` must be a whole number from 0 to {last}.")
        raise ValueError(words.format(name=name, last=count - 1))
    return int(given)


def _words() -> dict[str, str]:
    return {
        "sentence": tr("Your sentence"),
        "show": tr("Show"),
        "waiting": tr("Waiting for the kernel. If it has restarted, run this cell again."),
        "fragments": tr(
            "This model learnt from English. It cuts many other characters into bytes, "
            "which show as �."
        ),
        "map": tr("Pick a head: layers down, heads across"),
        "name": tr("layer {layer}, head {head}"),
        "chosen": tr("Attention weights of layer {layer}, head {head}"),
        "queries": tr("queries (rows)"),
        "keys": tr("keys (columns)"),
        "follow": tr("Pick a token, and see which tokens it reads"),
        "reads": tr("Token {position}, {token}, reads most from: {sources}"),
        "legend": tr(
            "A stronger colour is a larger weight. A token reads only itself and earlier tokens. "
            "Tab moves between the sentence, the heads and the tokens, and the arrow keys choose."
        ),
    }
