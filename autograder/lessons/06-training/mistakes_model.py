"""Wrong answers to `PointerModel`."""

import torch  # noqa: F401
from torch import Tensor, nn

from qkv.mistakes import NO_GRADIENT
from qkv_grader.authoring import edits_of, torch_mistakes


class PointerModel(nn.Module):
    def __init__(self, head: nn.Module, n_tokens: int, n_classes: int, d: int, d_out: int) -> None:
        super().__init__()
        self.head = head
        self.token_embedding = nn.Embedding(n_tokens, d)
        self.payload_embedding = nn.Embedding(n_classes, d)
        self.readout = nn.Linear(d_out, n_classes, bias=False)

    def forward(self, tokens: Tensor, payloads: Tensor) -> tuple[Tensor, Tensor]:
        identity = self.token_embedding(tokens)
        carried = self.payload_embedding(payloads)
        X = identity + carried  # (B, n, d)
        output, weights = self.head(X)
        logits = self.readout(output)  # (B, n, n_classes)
        return logits, weights


model = edits_of(PointerModel)

READOUT = "nn.Linear(d_out, n_classes, bias=False)"
model.wrong(
    torch_mistakes.UNREGISTERED,
    head_in_a_list={"self.head = head": "self.layers = [head]", "self.head": "self.layers[0]"},
    plain_readout={
        READOUT: "torch.randn(d_out, n_classes)",
        "self.readout(output)": "output @ self.readout",
    },
)
model.wrong(
    torch_mistakes.MISSING_ATTRIBUTE,
    readout_made_in_forward={
        f"self.readout = {READOUT}": "self.sizes = d_out, n_classes",
        "self.readout": "nn.Linear(*self.sizes, bias=False)",
    },
)
model.wrong(torch_mistakes.NO_SUPER, without_super={"super().__init__()": ""})
model.wrong(torch_mistakes.BIAS, readout_with_bias={", bias=False": ""})
model.wrong(
    torch_mistakes.CONSTANT_START,
    table_of_zeros={
        "Embedding(n_tokens, d)": "Embedding(n_tokens, d, _weight=torch.zeros(n_tokens, d))"
    },
)
model.wrong(
    "layer-of-wrong-size",
    "One of your layers is built from the wrong size, which shows when the four sizes differ.",
    "Compare the shape of each table and of the read-out with the rules.",
    readout_from_d={"Linear(d_out": "Linear(d"},
    classes_from_tokens={
        "Embedding(n_classes": "Embedding(n_tokens",
        "d_out, n_classes": "d_out, n_tokens",
    },
)
model.wrong(
    "embedding-left-out",
    "Only one of the two embeddings reaches the head.",
    "Each vector must say both which token it is and which payload it carries.",
    tokens_only={"self.payload_embedding(payloads)": "0"},
    payloads_only={"self.token_embedding(tokens)": "0"},
)
model.wrong(
    "wrong-embedding-table",
    "Tokens or payloads are looked up in the other's table.",
    "Token 3 and payload 3 are unrelated. Each kind has a table of its own.",
    one_table_for_both={"payload_embedding(payloads)": "token_embedding(payloads)"},
    tables_swapped={
        "token_embedding(tokens)": "token_embedding(payloads)",
        "payload_embedding(payloads)": "payload_embedding(tokens)",
    },
)
model.wrong(
    "embeddings-multiplied",
    "You multiply the two embeddings.",
    "Compare how you combine them with the formula for X.",
    multiplied={"identity + carried": "identity * carried"},
)
model.wrong(
    "embeddings-concatenated",
    "The vectors that reach the head have twice the width `d`.",
    "Putting the two embeddings side by side does that. Compare with the formula for X.",
    concatenated={"identity + carried": "torch.cat([identity, carried], -1)"},
)
model.wrong(NO_GRADIENT, embeddings_detached={"head(X)": "head(X.detach())"})
model.wrong(
    "pair-into-readout",
    "You give the read-out all that the head returns, but that is a pair.",
    "Only its first part, the output, goes through the read-out.",
    pair_read={"readout(output)": "readout(self.head(X))"},
)
model.wrong(
    "residual-in-pointer-model",
    "You add X to the head's output before the read-out.",
    "This small model has no residual path. The read-out sees the head's output alone.",
    residual_added={"readout(output)": "readout(X + output)"},
)
model.wrong(
    "head-skipped",
    "Your logits come straight from the embeddings.",
    "The read-out must get the head's output, or no token learns anything from another.",
    embeddings_read={"readout(output)": "readout(X)"},
)
model.wrong(
    "readout-skipped",
    "You return the head's output in place of the logits.",
    "Pass it through the read-out, to get one score for each class.",
    output_returned={"self.readout(output)": "output"},
)
model.wrong(
    "softmax-on-logits",
    "Your model returns probabilities, or their logarithms, in place of logits.",
    "Return the read-out's result as it is. The loss applies the softmax itself.",
    ends_in_softmax={"readout(output)": "readout(output).softmax(-1)"},
    ends_in_log_softmax={"readout(output)": "readout(output).log_softmax(-1)"},
)
model.wrong(
    "logits-without-weights",
    "You do not return the head's weights with the logits.",
    "Return both, as a pair.",
    weights_dropped={"logits, weights": "logits"},
)
