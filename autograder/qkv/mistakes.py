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
        return f"{tr(self.observed)}\n{tr(self.advice)}".strip()


LIBRARY_SHORTCUT = Mistake(
    "library-shortcut",
    "Your answer calls a library function that is the exercise itself.",
    "Build it from the steps in the lesson. The exercise names the calls that it rules out.",
)
CHANGES_ARGUMENTS = Mistake(
    "changes-arguments",
    "Your answer changes an argument, so the caller's data is different after the call.",
    "A step that works in place writes into the argument, also through a view of it. Make a new "
    "array instead.",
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
    "It goes wrong when there are batch axes.",
    "Count axes from the end, and assume nothing about how many stand in front.",
)
NO_GRADIENT = Mistake(
    "no-gradient",
    "No gradient flows back to at least one input.",
    "Some step copies the numbers without their history, or leaves torch. Find the first value "
    "whose `requires_grad` is False.",
)
SWAPPED_RESULTS = Mistake(
    "swapped-results",
    "You return your results in another order than the exercise asks for.",
    "Compare your `return` line with the order that the exercise gives.",
)
MISSING_RESULT = Mistake(
    "missing-result",
    "You return just one of the results that the exercise asks for.",
    "Return all of them, as a tuple.",
)
EXTRA_RESULT = Mistake(
    "extra-result",
    "You return more than the exercise asks for, or wrap your result in a tuple or list.",
    "Compare your `return` line with the exercise.",
)
TRANSPOSED_RESULT = Mistake(
    "transposed-result",
    "Your result is the transpose of the right one.",
    "Say aloud what a row and a column of the result stand for, then check the order of your "
    "operands.",
)
EXTRA_AXIS = Mistake(
    "length-one-axis",
    "Your result has gained or lost an axis of length 1.",
    "Print the shape after each step, and compare the last with the exercise's.",
)
WRONG_CONTAINER = Mistake(
    "wrong-container",
    "Your result comes in another type than the exercise asks for.",
    "Return a NumPy array in the NumPy lessons and a tensor in the torch lessons.",
)
CONSTANT_FACTOR = Mistake(
    "constant-factor",
    "Your result is the right one times a number that is the same for every entry.",
    "Check each number that you multiply or divide by against the formula.",
)
NESTED_RESULTS = Mistake(
    "results-nested-otherwise",
    "Your results are grouped in another way than the exercise asks for.",
    "Compare the brackets of your `return` line with the exercise.",
)
RENAMED_PARAMETER = Mistake(
    "renamed-parameter",
    "You renamed a parameter, so a caller who gives it by name is refused.",
    "Put back the `def` line as it was handed out.",
)
NEEDS_BATCH_AXIS = Mistake(
    "needs-batch-axis",
    "Your code needs a batch axis, and the exercise allows input without one.",
    "`...` stands for any number of batch axes, none included. Count axes from the end.",
)
ROUNDED = Mistake(
    "rounded",
    "You round a value, which throws away digits that count.",
    "Keep every digit, and round only when you print.",
)
NOT_A_NUMBER = Mistake(
    "not-a-number",
    "Your result holds NaN, which spreads from one step to all that follow.",
    "It comes from 0 / 0, ∞ / ∞, ∞ − ∞, 0 · ∞, or the root or logarithm of a negative number.",
)
OVERFLOW = Mistake(
    "exp-overflows",
    "Your exponential overflows to infinity, which then turns into NaN.",
    "What goes into it must not be large. See how lesson 01 keeps it small.",
)
FRESH_RANDOM = Mistake(
    "fresh-random-numbers",
    "Two calls with the same arguments give different results: each call makes new numbers.",
    "Compute with the weights that you are given, or that your module made once in `__init__`.",
)
KEEPS_STATE = Mistake(
    "keeps-state",
    "Two calls with the same arguments give different results.",
    "Something outside the function, or a default value, changes from one call to the next. Use "
    "only the arguments.",
)
IDLE_ARGUMENT = Mistake(
    "argument-has-no-effect",
    "An argument has no effect on your result.",
    "Read in the exercise what it is for, and follow it through your code.",
)

# For a wrong step that no catalogued mistake explains. The step's own advice is added.
WRONG_STEP = Mistake("wrong-step", "One step does not give what it should.", "")
STEP_MISSING = Mistake("step-missing", "A step is left out, or has no effect.", "")
STEP_UNUSED = Mistake("step-not-used", "You work out a step, but go on with another value.", "")
STEP_SCALED = Mistake("step-off-by-a-factor", "One step is off by a constant factor.", "")
STEP_TRANSPOSED = Mistake("step-transposed", "One step has its rows and columns swapped.", "")
STEP_REORDERED = Mistake("step-reordered", "One step puts its numbers in the wrong places.", "")
STEP_SHAPE = Mistake("step-has-wrong-shape", "One step gives an array of the wrong shape.", "")
