"""An answer with two faults, as the engine reports it."""

from qkv.results import Item, Picture, RuleResult

LONG_RULE = (
    "Leading axes are batch axes, and each entry of a batch is worked out apart from the rest."
)
TWO_FAULTS = Item(
    "attention",
    "failed",
    1,
    5,
    "no-root",
    "1. You return squared lengths.\nOne step is missing.\n    line 3:  s = Q @ K.T / d_k\n"
    "2. Your product works for one number of axes only.\nSwap just the last two axes.",
    picture=Picture([[1.0, 2.0], [3.0, 4.0]], [[1.0, 2.0], [3.0, 5.0]]),
    mistakes=["no-root", "transposes-batch-axes"],
    rules=[
        RuleResult("Rows of `weights` sum to <b>1</b>.", True, "once <i>1</i> is mended"),
        RuleResult(LONG_RULE, False, "see 1, 2"),
        RuleResult("A mask blocks keys.", True),
    ],
    details="For example:\n    Q = <u>\nExpected:\n    [[1., 2.],\n     [3., 4.]]\n"
    "Got:\n    [[1., 2.],\n     [3., 5.]]",
)
RULE_LINES = [
    "✓ Rows of `weights` sum to <b>1</b>. · once <i>1</i> is mended",
    f"✗ {LONG_RULE} · see 1, 2",
    "✓ A mask blocks keys.",
]
