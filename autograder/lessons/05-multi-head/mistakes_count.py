"""Wrong answers to `attention_parameter_count`."""

from qkv_grader.authoring import edits_of


def attention_parameter_count(
    d_model: int, n_heads: int, d_k: int, d_v: int, n_layers: int = 1
) -> int:
    queries = d_model * n_heads * d_k
    keys = d_model * n_heads * d_k
    values = d_model * n_heads * d_v
    output = n_heads * d_v * d_model
    return (queries + keys + values + output) * n_layers


count = edits_of(attention_parameter_count)

count.wrong(
    "count-without-wo",
    "Your count leaves out a matrix the size of W_o, which is also that of W_v.",
    "A layer has four matrices. Go through the table of shapes line by line.",
    three_matrices={"+ output": ""},
)
count.wrong(
    "count-half",
    "You count only half of a layer's parameters.",
    "Two matrices depend on d_k, and two on d_v.",
    two_matrices={"+ keys": "", "+ output": ""},
)
count.wrong(
    "count-one-head",
    "At least one matrix is counted for a single head.",
    "d_k and d_v are the widths of one head. Each fused matrix, W_o included, serves all of them.",
    one_head={"n_heads *": ""},
    narrow_output={"output = n_heads *": "output ="},
    shared_projections={"d_model * n_heads": "d_model"},
)
count.wrong(
    "count-assumes-square",
    "You count at least one matrix as d_model × d_model.",
    "That is its shape only when the heads' widths add up to d_model. Use the table of shapes.",
    four_squares={"n_heads * d_k": "d_model", "n_heads * d_v": "d_model"},
    square_output={"n_heads * d_v * d_model": "d_model * d_model"},
)
count.wrong(
    "count-heads-twice",
    "You count a matrix of the full fused width once for each head.",
    "A head owns only a slice of each matrix, so the number of heads enters once.",
    squares_for_each_head={"* d_k": "* d_model", "* d_v": "* d_model"},
    output_for_each_head={"+ output": "+ n_heads * output"},
)
count.wrong(
    "count-confuses-widths",
    "You use d_k where d_v belongs, or d_v where d_k belongs.",
    "Check which matrices depend on d_k and which on d_v. W_o takes in what the heads put out.",
    key_width_only={"* d_v": "* d_k"},
    three_key_widths={"d_v * d_model": "d_k * d_model"},
    three_value_widths={"+ keys": "+ values"},
)
count.wrong(
    "count-ignores-layers",
    "Your count does not grow in step with `n_layers`.",
    "Every layer has all four matrices of its own. If you do multiply, check your brackets.",
    one_layer={"* n_layers": ""},
    layers_on_one_matrix={"output) * n_layers": "output * n_layers)"},
    layers_on_two_matrices={"values + output) * n_layers": "(values + output) * n_layers)"},
)
count.wrong(
    "count-with-biases",
    "Your count includes biases.",
    "These projections are plain matrix products, with nothing added.",
    with_biases={"+ output": "+ output + n_heads * (2 * d_k + d_v) + d_model"},
)
