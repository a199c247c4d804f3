"""What to say when a rule breaks in a way that matches no catalogued answer."""

from qkv_grader.authoring import Mistake

OTHER_LENGTHS = Mistake(
    "targets-fail-on-other-lengths",
    "Your answer goes wrong for some lengths of sequence, or for payloads that repeat.",
    "Take n from the last axis of `tokens`. Search among the tokens, since only they are unique.",
)
NO_BATCH = Mistake(
    "one-sequence-only",
    "Your answer goes wrong for a batch of sequences.",
    "Look up along the last axis, within each sequence. In a batch the first axis counts "
    "sequences, not tokens.",
)
ONE_BATCH_AXIS = Mistake(
    "one-batch-axis-only",
    "Your answer goes wrong with no batch axis, or with several.",
    "Count axes from the end, with `dim=-1`, so that any number of them may come first.",
)
FLOAT_TARGETS = Mistake(
    "targets-not-int64",
    "Your targets do not have the dtype int64.",
    "The loss will need class numbers as int64. Print the dtype after each step to see where it "
    "changes.",
)
SHARED = Mistake(
    "shared-variant-fails",
    'Your head goes wrong in the variant "tied" or "shared_kv".',
    "Compare their rows of the table with the matrices that `__init__` creates and `forward` uses.",
)
NO_PROJECTIONS = Mistake(
    "none-variant-fails",
    'Your head goes wrong in the variant "none".',
    "It has no matrix to read, and its keys have the width `d`.",
)
BLOCK_SELF = Mistake(
    "block-self-fails",
    "Your head goes wrong when `block_self` is True.",
    "Block the diagonal of the n × n scores, before the softmax, in every variant.",
)
LARGE_SCORES = Mistake(
    "head-fails-on-large-scores",
    "Your head goes wrong for very large or very negative scores.",
    "Check that your softmax cannot overflow, and that no real score can lie below a blocked one.",
)
PARAMETERS = Mistake(
    "wrong-parameters",
    "Your module's parameters are not as the exercise asks.",
    "Print `named_parameters()`. Look for what is missing, what is extra and what does not start "
    "at random.",
)
SIZES = Mistake(
    "model-fails-on-other-sizes",
    "Your model goes wrong when its sizes all differ.",
    "Compare the shape of each table and of the read-out with the rules.",
)
LATER_STEPS = Mistake(
    "later-steps-fail",
    "Your step goes wrong when it is called several times in a row.",
    "Look at what one call leaves behind for the next, above all in `.grad`.",
)
LARGE_LOGITS = Mistake(
    "step-fails-on-large-logits",
    "Your step goes wrong for very large logits.",
    "Exponentials can overflow, and a tiny probability rounds to 0. Use a call that takes the "
    "softmax and its logarithm at once.",
)
SMALL_CHANGES = Mistake(
    "small-changes-missed",
    "Your lists go wrong for a tiny change, or for a change in only some rows.",
    "Compare exactly, and let a single entry count.",
)
TAMPERING = Mistake(
    "tampering-misreported",
    "Your lists go wrong for a model that changes during forward or backward.",
    "Take a photograph before and after each phase, and compare those two.",
)
