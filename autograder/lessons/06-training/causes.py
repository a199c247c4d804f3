"""What is named when one rule is the first to break, and no wrong answer matches."""

from qkv_grader.authoring import Mistake

OTHER_LENGTHS = Mistake(
    "targets-fail-on-other-lengths",
    "Your answer is right for 8 tokens, but not for another length or for payloads that repeat.",
    "Take n from the last axis of `tokens`. Search among the tokens, since only they are unique.",
)
NO_BATCH = Mistake(
    "one-sequence-only",
    "Your answer is right for one sequence, but not for a batch.",
    "Look up along the last axis. `a[index]`, `len` and a plain loop use the first, which in a "
    "batch counts sequences.",
)
ONE_BATCH_AXIS = Mistake(
    "one-batch-axis-only",
    "Your answer is right with one batch axis, but not with every other number of them.",
    "Count axes from the end, with `dim=-1`, so that any number of them may come first.",
)
FLOAT_TARGETS = Mistake(
    "targets-not-int64",
    "Your targets have the right values, but not the dtype int64.",
    "The loss will need class numbers as int64. `torch.zeros(shape)` and `.float()` give floats.",
)
SHARED = Mistake(
    "shared-variant-fails",
    'The variant "separate" is right, but "tied" or "shared_kv" is not.',
    "Compare their rows of the table with the matrices that `__init__` creates and `forward` uses.",
)
NO_PROJECTIONS = Mistake(
    "none-variant-fails",
    'The variants with matrices are right, but "none" is not.',
    "It has no matrix to read, and its keys have the width `d`.",
)
BLOCK_SELF = Mistake(
    "block-self-fails",
    "Your head is right until `block_self` is True.",
    "Block the diagonal of the n × n scores, before the softmax, in every variant.",
)
LARGE_SCORES = Mistake(
    "head-fails-on-large-scores",
    "Your head is right for ordinary scores, but not for very large ones.",
    "`exp` can overflow, and a finite number in place of a blocked score can beat a real one.",
)
PARAMETERS = Mistake(
    "wrong-parameters",
    "Your module computes the right values, but its parameters are not as the exercise asks.",
    "Print `named_parameters()`. Look for what is missing, what is extra and what does not start "
    "at random.",
)
SIZES = Mistake(
    "model-fails-on-other-sizes",
    "Your model is right while some of the sizes are equal, but not when all differ.",
    "Compare the shape of each table and of the read-out with the rules.",
)
LATER_STEPS = Mistake(
    "later-steps-fail",
    "Your first step is right, but a later one is not.",
    "Look at what one call leaves behind for the next, above all in `.grad`.",
)
LARGE_LOGITS = Mistake(
    "step-fails-on-large-logits",
    "Your step is right for ordinary logits, but not for very large ones.",
    "`exp` can overflow, and a tiny probability rounds to 0. Use a call that takes the softmax "
    "and its logarithm at once.",
)
SMALL_CHANGES = Mistake(
    "small-changes-missed",
    "Your lists are right for large changes, but not for a tiny one or one in only some rows.",
    "Compare exactly, and let a single entry count.",
)
TAMPERING = Mistake(
    "tampering-misreported",
    "Your lists are right for an ordinary model, but not for one that changes during forward or "
    "backward.",
    "Take a photograph before and after each phase, and compare those two.",
)
