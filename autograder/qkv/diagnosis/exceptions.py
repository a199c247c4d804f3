"""Mistakes that raise the same exception in every exercise, so that the exception names them."""

import re

from qkv.language import tr
from qkv.mistakes import Mistake
from qkv.running.calls import Failure

TORCH_ONLY = (
    "dim|unsqueeze|masked_fill_?|permute|softmax|contiguous|clone|detach|float|double|long|bool"
    "|abs|exp|log|sqrt|tril|triu|matmul|t|values|numel|to"
)
NUMPY_ONLY = "astype|copy"

ARRAY_AS_CONDITION = Mistake(
    "array-as-condition",
    "A whole array stands where Python needs one truth value.",
    "Python decides once, for the whole array. Use the library's functions, which work entry by "
    "entry or along an axis. The test for None is `is None`.",
    signs=r"\b(if|elif|while|assert|and|or|not|max|min|any|all|bool|sorted)\b",
)
SHAPE_UNPACKED = Mistake(
    "shape-unpacked",
    "You unpack a shape into a fixed number of names, and this input has another number of axes.",
    "Check how many axes the exercise allows. Where there may be any number, read sizes from the "
    "end, as in `shape[-1]`.",
    signs=r"=.*\.(shape|size\(\))",
)
ARRAY_AS_NUMBER = Mistake(
    "array-as-number",
    "A whole array stands where one number is needed.",
    "This call takes a single number. The library has functions that work on every entry.",
)
TORCH_SPELLING = Mistake(
    "torch-spelling",
    "You use one of torch's names on a NumPy array.",
    "NumPy says `axis` and `keepdims`, and has functions where torch has methods.",
)
NUMPY_SPELLING = Mistake(
    "numpy-spelling",
    "You treat a tensor as a NumPy array.",
    "Stay in torch from the arguments to the result. A trip through NumPy loses the gradients.",
)
NOT_A_FUNCTION = Mistake(
    "not-a-function",
    "You put round brackets after something that is not a function.",
    "Print what stands before the brackets. An attribute needs none, and an index needs square "
    "ones.",
)
UNCALLED = Mistake(
    "function-not-called",
    "You use a function or method itself where its result is meant.",
    "Look for round brackets that are missing, or square ones in their place.",
)
UNKNOWN_NAME = Mistake(
    "unknown-name",
    "Your code uses a name that has no value at that point.",
    "Check its spelling, and set it on every path. An answer can use its arguments, this "
    "notebook's imports and your own code, but no variable of a demonstration or another lesson.",
)
UNKNOWN_FUNCTION = Mistake(
    "unknown-function",
    "The library has no function of the name that you use.",
    "Type the start of the name and press Tab to see which ones exist.",
)
CARET = Mistake(
    "caret-as-power",
    "You use `^` on floats. In Python it is a bitwise operator.",
    "A power is written `**`, and the exponential has a function of its own.",
)
LOOSE_SIZES = Mistake(
    "missing-brackets",
    "NumPy takes your second argument for a dtype.",
    "A shape is one tuple, and an array's rows are one list. Look for a missing pair of brackets.",
)
FLOAT_AS_SIZE = Mistake(
    "float-as-size",
    "A float stands where a size or an index is needed.",
    "A size must be an integer. Division with `/` gives a float even where it is exact; `//` does "
    "not.",
)
NUMBER_AS_TENSOR = Mistake(
    "number-as-tensor",
    "You give a Python number to a torch function that takes tensors only.",
    "For a plain number such as a width, use the function of the same name in `math`.",
)
CHANGED_SIGNATURE = Mistake(
    "changed-signature",
    "Your function does not take the arguments that the exercise gives it.",
    "Put back the `def` line as it was handed out, with the same names and defaults.",
)
UNHANDLED_NONE = Mistake(
    "none-not-handled",
    "Your code computes with a value that is None.",
    "An optional argument is None when it is left out, and so is the result of a function with "
    "no `return`. Decide what should happen in that case.",
)
WRONG_ARGUMENTS = Mistake(
    "wrong-arguments",
    "You call a function with arguments that it does not take.",
    "Check that it is the function you mean, and what it expects: type its name and `?` in a cell.",
)
UNKNOWN_ATTRIBUTE = Mistake(
    "unknown-attribute",
    "You ask a value for a method or an attribute that it does not have.",
    "Check the spelling, and print the value's `type`: it may not be what you think.",
)
TUPLE_AS_ARRAY = Mistake(
    "tuple-as-array",
    "You use a tuple or a list as if it were one array.",
    "Print its `type`. A call may return several results, and a stray comma makes a tuple.",
)
NOT_INDEXABLE = Mistake(
    "not-indexable",
    "You put square brackets after something that has no entries.",
    "A layer or a function is called with round brackets. Print the `type` of what stands there.",
)
INDEX_TOO_LARGE = Mistake(
    "index-out-of-range",
    "An index or an axis number is beyond the array's shape.",
    "Print the shape and the index just before that line. Both count from 0.",
)
NO_FORWARD = Mistake(
    "no-forward",
    "Your module has no method called `forward`.",
    "Check its spelling, and that it is indented inside the class.",
)
NUMBERS_AS_MASK = Mistake(
    "numbers-as-mask",
    "You use an array of numbers as a mask.",
    "A mask holds True and False. Give it the dtype `bool`.",
)
MIXED_DTYPES = Mistake(
    "mixed-dtypes",
    "You multiply a float32 tensor with a float64 one.",
    "A new tensor is float32 unless you say otherwise. Give it the input's dtype.",
)
IMPOSSIBLE_SHAPE = Mistake(
    "impossible-shape",
    "You ask for a shape that holds another count of numbers than the array has.",
    "Print the array's shape and the sizes that you ask for. Take them from the array itself.",
)

# Each pattern is searched for in "Kind: text".
BY_MESSAGE = {
    ARRAY_AS_CONDITION: r"truth value of an array|Boolean value of Tensor with more",
    ARRAY_AS_NUMBER: r"can be converted to (a )?Python scalar|cannot be converted to Scalar"
    r"|can only convert an array of size 1",
    TORCH_SPELLING: r"unexpected keyword argument '(dim|keepdim)'"
    rf"|'numpy.ndarray' object has no attribute '({TORCH_ONLY})'",
    NUMPY_SPELLING: rf"'Tensor' object has no attribute '({NUMPY_ONLY})'"
    r"|Can't call numpy\(\) on Tensor|must be Tensor, not numpy.ndarray",
    NOT_A_FUNCTION: r"'(int|float|tuple|list|module|Tensor|Parameter|torch.Size|numpy.\w+)'"
    r" object is not callable",
    UNCALLED: r"^TypeError: .*'(builtin_function_or_method|method|function)'",
    UNKNOWN_NAME: r"^(NameError|UnboundLocalError):",
    UNKNOWN_FUNCTION: r"^AttributeError: module '(math|numpy|torch|scipy)[\w.]*' has no attr",
    CARET: r"ufunc 'bitwise_xor' not supported|for \^: |bitwise_xor\w*\" not implemented",
    LOOSE_SIZES: r"Cannot interpret '\d+' as a data type|Field elements must be",
    FLOAT_AS_SIZE: r"'(numpy.)?float\d*' object cannot be interpreted as an integer"
    r"|slice indices must be integers|must be tuple of ints, ?but (got|found)[\w ]* float"
    r"|repeat_interleave\(\) received .* got \((Tensor, )?float",
    NUMBER_AS_TENSOR: r"(sqrt|rsqrt|log|exp)\(\): argument 'input'.* Tensor, not (int|float)",
    UNHANDLED_NONE: r"^(TypeError|AttributeError): .*('NoneType'|NoneType object)",
    SHAPE_UNPACKED: r"^ValueError: .* values to unpack",
    TUPLE_AS_ARRAY: r"^AttributeError: '(tuple|list|\w+Result|torch.return_types.\w+)' object"
    r"|must be Tensor, not (tuple|list)|operand type.*'(tuple|list|torch.return_types.\w+)'",
    UNKNOWN_ATTRIBUTE: r"^AttributeError: '[\w.]+' object has no attribute",
    NOT_INDEXABLE: r"object is not subscriptable|invalid index to scalar variable",
    INDEX_TOO_LARGE: r"is out of bounds for|[iI]ndex out of range|Dimension out of range",
    NO_FORWARD: r'missing the required "forward"',
    NUMBERS_AS_MASK: r"only supports boolean masks|where expected condition to be a boolean"
    r"|operator.invert\) is only implemented|ufunc 'invert' not supported",
    MIXED_DTYPES: r"(?i)(same dtype|expected scalar type).*(float.*double|double.*float)",
    IMPOSSIBLE_SHAPE: r"is invalid for input of size|cannot reshape array of size",
    WRONG_ARGUMENTS: r"^TypeError: .*(missing \d+ required|unexpected keyword|positional(-only)? "
    r"arguments? |multiple values for arg|invalid combination of arguments)",
}
CALL_REFUSED = (
    r"missing \d+ required|unexpected keyword|positional arguments? but|multiple values for arg"
)
PRODUCT_SHAPES = (
    r"mismatch in its core dimension|shapes .* not aligned|shapes cannot be multiplied"
    r"|Expected size for first two dimensions of batch2"
)
ENTRYWISE_SHAPES = r"could not be broadcast together|must match the size of tensor"


def mistake_behind(error: Failure) -> Mistake | None:
    # With no line of the student's in the traceback, the call itself was refused.
    if error.kind == "TypeError" and not error.line and re.search(CALL_REFUSED, error.text):
        return CHANGED_SIGNATURE
    text = f"{error.kind}: {error.text}"
    found = (mistake for mistake, pattern in BY_MESSAGE.items() if re.search(pattern, text))
    return next((one for one in found if not error.code or re.search(one.signs, error.code)), None)


def is_about_shapes(error: Failure) -> bool:
    """Only such an exception can be the consequence of a wrong axis or size further up."""
    is_refusal = error.kind in ("ValueError", "RuntimeError", "IndexError")
    return is_refusal and bool(re.search(r"shape|size|dimension|ax[ie]s|length", error.text, re.I))


def plain_words(error: Failure) -> str:
    """What a clash of shapes means. Many mistakes lead to one, so it names none."""
    if re.search(PRODUCT_SHAPES, error.text):
        return tr(
            "In a matrix product, the last axis on the left must be as long as the last but one "
            "on the right. Write both shapes down, then check the order and the transposes."
        )
    if re.search(ENTRYWISE_SHAPES, error.text):
        return tr(
            "Two shapes do not fit. They are lined up from the last axis, and each pair of "
            "lengths must be equal or hold a 1. Print both shapes just before that line."
        )
    return ""
