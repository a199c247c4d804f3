"""What a mistake is, and the ones that can be made in any exercise."""

from dataclasses import dataclass

from qkv.language import tr


@dataclass(frozen=True)
class Mistake:
    """A catalogue entry: first what was observed, then advice that keeps the answer back."""

    id: str
    observed: str
    advice: str
    # Where the texts speak of certain code: a regex that the answer's code must contain.
    signs: str = ""

    def explain(self) -> str:
        return f"{tr(self.observed)}\n{tr(self.advice)}"


LIBRARY_SHORTCUT = Mistake(
    "library-shortcut",
    "Your answer calls a library function that is the exercise itself.",
    "Build it from the steps in the lesson. The exercise names the calls that it rules out.",
)
CHANGES_ARGUMENTS = Mistake(
    "changes-arguments",
    "Your answer changes an argument, so the caller's data is different after the call.",
    "Look for `-=`, `/=`, `x[...] = ...` or a torch method ending in `_` on an argument or on a "
    "view of one. Make a new array instead.",
)
LOSES_PRECISION = Mistake(
    "loses-precision",
    "float64 input comes back with fewer bits.",
    "Look for a cast to float32, or a new array whose dtype does not follow the input's.",
)
NO_RETURN = Mistake(
    "no-return",
    "Your function returns None.",
    "End it with `return`. Printing a result does not hand it to the caller.",
)
IGNORES_INPUT = Mistake(
    "ignores-input",
    "Your function gives the same result for inputs that need different ones.",
    "Compute the result from the arguments, not from constants or from variables of other cells.",
)
FITS_ONLY_EXAMPLES = Mistake(
    "fits-only-examples",
    "Your answer is right on the public examples and wrong on ordinary inputs of the same kind.",
    "Look for sizes or values written into the code. Take them from the arguments.",
)
FAILS_ON_BATCHES = Mistake(
    "fails-on-batches",
    "Your answer is right without batch axes and wrong with them.",
    "Count axes from the end, as in `axis=-1`. `.T`, `len`, `shape[0]` and a loop over rows all "
    "assume that nothing stands in front.",
)
NO_GRADIENT = Mistake(
    "no-gradient",
    "The values are right, but no gradient flows back to at least one input.",
    "Look for `.detach()`, `.data`, `.numpy()`, `torch.tensor(...)` or `torch.no_grad()`. Each "
    "cuts a result off from its inputs.",
)
SWAPPED_RESULTS = Mistake(
    "swapped-results",
    "You return the right things in the wrong order.",
    "Compare your `return` line with the order that the exercise gives.",
)
MISSING_RESULT = Mistake(
    "missing-result",
    "You return just one of the results that the exercise asks for. That one is right.",
    "Return all of them, as a tuple.",
)
EXTRA_RESULT = Mistake(
    "extra-result",
    "The right result is there, inside a tuple or list.",
    "Return only what the exercise asks for, and look for a stray comma.",
)
TRANSPOSED_RESULT = Mistake(
    "transposed-result",
    "Your result is the transpose of the right one.",
    "Say aloud what a row and a column of the result stand for, then check the order of your "
    "operands.",
)
EXTRA_AXIS = Mistake(
    "length-one-axis",
    "The numbers are right, but an axis of length 1 was added or lost.",
    "Print the shape after each step. Look at `keepdims`, `squeeze` and indexing with `None`.",
)
WRONG_CONTAINER = Mistake(
    "wrong-container",
    "The numbers are right, but they come in another type than the exercise asks for.",
    "Return a NumPy array in the NumPy lessons and a tensor in the torch lessons, not a list.",
)
CONSTANT_FACTOR = Mistake(
    "constant-factor",
    "Your result is the right one times a number that is the same for every entry.",
    "The structure is right. Check each number that you multiply or divide by against the formula.",
)
