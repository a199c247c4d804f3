"""Wrong counts of an attention layer's weights."""

from qkv_grader.authoring import Mistake, wrong

NO_OUTPUT = Mistake(
    "count-without-wo",
    "Your count is short by the size of W_o, which is also that of W_v.",
    "A layer has four matrices. Go through the table of shapes line by line.",
)
ONE_HEAD = Mistake(
    "count-one-head",
    "At least one matrix is counted for a single head.",
    "d_k and d_v are the widths of one head. Each fused matrix, W_o included, serves all of them.",
)
ASSUMES_SQUARE = Mistake(
    "count-assumes-square",
    "You count at least one matrix as d_model × d_model.",
    "That is its shape only when the heads' widths add up to d_model. Use the table of shapes.",
)
WIDTHS_CONFUSED = Mistake(
    "count-confuses-widths",
    "Your count is right only when d_k equals d_v.",
    "Check which matrices depend on d_k and which on d_v. W_o takes in what the heads put out.",
)
NO_LAYERS = Mistake(
    "count-ignores-layers",
    "Your count is right for one layer, but does not grow in step with `n_layers`.",
    "Every layer has all four matrices of its own. If you do multiply, check your brackets.",
)
BIASES = Mistake(
    "count-with-biases",
    "Your count includes biases.",
    "These projections are plain matrix products, with nothing added.",
)
HEADS_TWICE = Mistake(
    "count-heads-twice",
    "You count a matrix of the full fused width once for each head.",
    "A head owns only a slice of each matrix, so the number of heads enters once.",
)
HALF = Mistake(
    "count-half",
    "Your count is half of the right one.",
    "Two matrices depend on d_k, and two on d_v.",
)


@wrong("attention_parameter_count", NO_OUTPUT)
def three_matrices(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * n_heads * (2 * d_k + d_v)


@wrong("attention_parameter_count", HALF)
def two_matrices(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * n_heads * (d_k + d_v)


@wrong("attention_parameter_count", ONE_HEAD)
def one_head(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * 2 * (d_k + d_v)


@wrong("attention_parameter_count", ONE_HEAD)
def narrow_output(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * (n_heads * (2 * d_k + d_v) + d_v)


@wrong("attention_parameter_count", ONE_HEAD)
def shared_projections(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * (2 * d_k + d_v + n_heads * d_v)


@wrong("attention_parameter_count", ASSUMES_SQUARE)
def four_squares(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * 4 * d_model**2


@wrong("attention_parameter_count", ASSUMES_SQUARE)
def square_output(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * (n_heads * (2 * d_k + d_v) + d_model)


@wrong("attention_parameter_count", HEADS_TWICE)
def squares_for_each_head(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * n_heads * 4 * d_model**2


@wrong("attention_parameter_count", HEADS_TWICE)
def output_for_each_head(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * n_heads * d_model * (2 * d_k + d_v + n_heads * d_v)


@wrong("attention_parameter_count", WIDTHS_CONFUSED)
def key_width_only(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * n_heads * 4 * d_k


@wrong("attention_parameter_count", WIDTHS_CONFUSED)
def three_key_widths(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * n_heads * (3 * d_k + d_v)


@wrong("attention_parameter_count", WIDTHS_CONFUSED)
def three_value_widths(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return n_layers * d_model * n_heads * (d_k + 3 * d_v)


@wrong("attention_parameter_count", NO_LAYERS)
def one_layer(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return 2 * d_model * n_heads * (d_k + d_v)


@wrong("attention_parameter_count", NO_LAYERS)
def layers_on_one_matrix(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    return d_model * n_heads * (2 * d_k + d_v + d_v * n_layers)


@wrong("attention_parameter_count", NO_LAYERS)
def layers_on_two_matrices(
    d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1
) -> int:
    return 2 * d_model * n_heads * (d_k + d_v * n_layers)


@wrong("attention_parameter_count", BIASES)
def with_biases(d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1) -> int:
    biases = n_heads * (2 * d_k + d_v) + d_model
    return n_layers * (2 * d_model * n_heads * (d_k + d_v) + biases)
