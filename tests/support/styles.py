"""Synthetic honest answers, model-written: the usual ways to take each step, to be combined.

`‹a ¦ b›` is a choice, with the likeliest first. `‹name: a ¦ b›` is a habit, in which a student
mostly chooses alike everywhere. An option that starts with `!` is a slip that many make.
"""

import re

CHOICE = re.compile(r"‹(?:(\w+): )?([^‹›]*)›")
KEEPS_A_HABIT = 0.85
SLIPS = 0.06


def numpy_call(name, array, rest):
    return f"‹call: np.{name}({array}, {rest}) ¦ {array}.{name}({rest})›"


def transposed(name):
    ways = [f"{name}.transpose(-2, -1)", f"{name}.transpose(-1, -2)", f"{name}.mT"]
    return f"‹flip: {' ¦ '.join(ways)} ¦ {name}.transpose(2, 3)›"


def product(left, right):
    return f"‹product: {left} @ {right} ¦ torch.matmul({left}, {right})›"


def heads(name, count):
    return f"""‹split: (x_new @ W_{name}).view(B, T, {count}, -1).transpose(1, 2)
     ¦ rearrange(x_new @ W_{name}, "b t (h d) -> b h t d", h={count})
     ¦ (x_new @ W_{name}).reshape(B, T, {count}, -1).transpose(1, 2)
     ¦ (x_new @ W_{name}).reshape(B, T, {count}, -1).permute(0, 2, 1, 3)›"""


def biased_heads(name):
    projected = f'X @ p["W_{name}"] + p["b_{name}"]'
    return f"""‹split: rearrange({projected}, "t (h d) -> h t d", h=n_heads)
     ¦ ({projected}).view(T, n_heads, -1).transpose(0, 1)
     ¦ ({projected}).reshape(T, n_heads, -1).permute(1, 0, 2)›"""


ROW = "axis=-1, keepdims=True"
AXIS = "axis=axis, keepdims=True"
SOFTMAX = "‹softmax: torch.softmax(scores, dim=-1) ¦ scores.softmax(dim=-1) ¦ scores.softmax(-1)›"
MINUS = '‹minus: float("-inf") ¦ -math.inf ¦ -torch.inf›'
SCALE = "‹root: math.sqrt(d_k) ¦ d_k ** 0.5 ¦ !d_k›"


def cached_layer(shared, count):
    return f"""
    ‹shape: B, T, _ = x_new.shape ¦ B, T = x_new.shape[:2]›
    Q = {heads("q", "n_heads")}
    K = {heads("k", count)}
    V = {heads("v", count)}
    if cache is not None:
        ‹cache: old_K, old_V = cache ¦ old_K, old_V = cache[0], cache[1]›
        K = torch.cat(‹list: [old_K, K] ¦ (old_K, K)›, dim=‹time: 2 ¦ -2›)
        V = torch.cat(‹list: [old_V, V] ¦ (old_V, V)›, dim=‹time: 2 ¦ -2›)
    keys, values = {shared}
    d_k = ‹width: Q.shape[-1] ¦ K.shape[-1] ¦ Q.size(-1) ¦ W_q.shape[1] // n_heads›
    total = K.shape[‹time: 2 ¦ -2›]
    scores = {product("Q", transposed("keys"))} / {SCALE}
    mask = ‹causal: torch.tril(torch.ones(T, total, dtype=torch.bool), diagonal=total - T)
     ¦ torch.arange(total)[None, :] <= torch.arange(total - T, total)[:, None]
     ¦ torch.ones(T, total, dtype=torch.bool).tril(total - T)
     ¦ torch.arange(total) <= (total - T + torch.arange(T)).unsqueeze(1)
     ¦ !torch.tril(torch.ones(T, total, dtype=torch.bool))›
    scores = scores.masked_fill(~mask, {MINUS})
    weights = {SOFTMAX}
    out = {product("weights", "values")}
    out = ‹split: out.transpose(1, 2).contiguous().view(B, T, -1)
     ¦ rearrange(out, "b h t d -> b t (h d)")
     ¦ out.transpose(1, 2).reshape(B, T, -1)
     ¦ out.permute(0, 2, 1, 3).reshape(B, T, -1)›
    return out @ W_o, (K, V)"""


# The bodies of each exercise, likeliest first.
BODIES = {
    "softmax": [
        f"""
    ‹convert: ¦ x = np.asarray(x) ¦ x = np.array(x)›
    top = ‹{numpy_call("max", "x", AXIS)} ¦ !np.max(x) ¦ !0›
    e = np.exp(x - top)
    return e / ‹{numpy_call("sum", "e", AXIS)} ¦ !np.sum(e, axis=axis)›"""
    ],
    "scaled_scores": [
        """
    d_k = ‹Q.shape[-1] ¦ K.shape[-1] ¦ !Q.shape[1]›
    flipped = ‹‹call: np.swapaxes(K, -1, -2) ¦ K.swapaxes(-1, -2)› ¦ np.swapaxes(K, -2, -1) ¦ !K.T›
    return ‹Q @ flipped ¦ np.matmul(Q, flipped)› / ‹np.sqrt(d_k) ¦ math.sqrt(d_k) ¦ d_k**0.5
     ¦ !d_k›""",
        """
    return np.einsum("‹...qd,...kd->...qk ¦ ...id,...jd->...ij›", Q, K) / np.sqrt(Q.shape[-1])""",
    ],
    "causal_mask": [
        """
    ones = np.ones((n_query, n_key), dtype=‹bool ¦ np.bool_ ¦ !float›)
    return np.tril(ones, ‹k=n_key - n_query ¦ n_key - n_query ¦ !k=0›)""",
        """
    i = np.arange(n_query)‹[:, None] ¦ .reshape(-1, 1) ¦ [:, np.newaxis]›
    j = np.arange(n_key)‹[None, :] ¦ ›
    return j ‹<= ¦ !<› ‹n_key - n_query + i ¦ i + (n_key - n_query) ¦ i + n_key - n_query›""",
        """
    mask = np.zeros((n_query, n_key), dtype=bool)
    for i in range(n_query):
        for j in range(n_key):
            ‹if j <= n_key - n_query + i: mask[i, j] = True
             ¦ mask[i, j] = j <= n_key - n_query + i ¦ mask[i][j] = j <= n_key - n_query + i›
    return mask""",
    ],
    "masked_softmax": [
        f"""
    ‹ ¦ mask = np.broadcast_to(mask, scores.shape)›
    some = {numpy_call("any", "mask", ROW)}
    masked = np.where(mask, scores, ‹-np.inf ¦ !-1e4 ¦ !0›)
    safe = ‹np.where(some, masked, 0.0) ¦ np.where(some, masked, scores)
     ¦ np.where(~some, 0, masked)›
    weights = softmax(safe‹, axis=-1 ¦ ›)
    return ‹np.where(mask, weights, 0.0) ¦ weights * mask ¦ np.where(some, weights, 0.0)
     ¦ !weights›""",
        f"""
    masked = np.where(mask, scores, -np.inf)
    top = {numpy_call("max", "masked", ROW)}
    ‹top = np.where(np.isfinite(top), top, 0) ¦ top = np.where(np.isneginf(top), 0, top)
     ¦ top = np.where(top == -np.inf, 0, top) ¦ top[np.isinf(top)] = 0 ¦ !›
    e = ‹np.exp(masked - top) ¦ np.where(mask, np.exp(masked - top), 0)
     ¦ np.exp(masked - top) * mask›
    total = {numpy_call("sum", "e", ROW)}
    return ‹e / np.where(total == 0, 1, total) ¦ e / np.where(total > 0, total, 1)
     ¦ np.divide(e, total, out=np.zeros_like(e), where=total > 0) ¦ !e / total›""",
        """
    weights = softmax(np.where(mask, scores, -np.inf)‹, axis=-1 ¦ ›)
    return ‹np.nan_to_num(weights) ¦ np.where(mask, weights, 0) ¦ np.nan_to_num(weights, nan=0.0)
     ¦ np.where(np.isnan(weights), 0, weights) ¦ !weights * mask›""",
    ],
    "row_entropy": [
        f"""
    safe = ‹np.where(weights > 0, weights, 1.0) ¦ np.where(weights == 0, 1, weights)
     ¦ weights + (weights == 0) ¦ !weights + 1e-9 ¦ !weights›
    terms = weights * np.‹log ¦ !log2›(safe)
    ‹ ¦ terms = np.where(weights > 0, terms, 0)›
    return -{numpy_call("sum", "terms", "axis=-1")}"""
    ],
    "cached_attention": [cached_layer("K, V", "n_heads")],
    "decode_in_chunks": [
        """
    cache = None
    outputs = []
    for start in range(0, ‹X.shape[1] ¦ X.size(1) ¦ !len(X)›, chunk_size):
        out, cache = step(X[:, start : start + chunk_size‹ ¦ , :›], ‹cache ¦ !None›)
        outputs.append(out)
    return torch.cat(outputs, dim=‹1 ¦ -2 ¦ !0›), cache""",
        """
    outputs, cache = [], None
    for chunk in ‹torch.split(X, chunk_size, dim=1) ¦ X.split(chunk_size, dim=1)›:
        out, cache = step(chunk, cache)
        outputs.append(out)
    return torch.cat(outputs, ‹dim=1 ¦ 1›), cache""",
        """
    start, cache, outputs = 0, None, []
    while start < X.shape[1]:
        end = ‹start + chunk_size ¦ min(start + chunk_size, X.shape[1])›
        out, cache = step(X[:, start:end‹ ¦ , :›], cache)
        outputs.append(out)
        start = end
    return torch.cat(outputs, dim=1), cache""",
    ],
    "kv_cache_bytes": [
        """
    return ‹2 * ¦ !›‹n_layers * n_heads * d_head * n_tokens * batch
     ¦ n_layers * batch * n_heads * n_tokens * d_head
     ¦ batch * n_layers * n_heads * n_tokens * d_head› * bytes_per_value"""
    ],
    "share_kv_heads": [
        """
    size = n_heads // ‹kv.shape[1] ¦ kv.size(1)›
    return ‹kv.repeat_interleave(size, dim=1) ¦ torch.repeat_interleave(kv, size, dim=1)
     ¦ kv[:, torch.arange(n_heads) // size] ¦ !kv.repeat(1, size, 1, 1)›"""
    ],
    "grouped_attention": [
        cached_layer("share_kv_heads(K, n_heads), share_kv_heads(V, n_heads)", "n_kv_heads")
    ],
    "embed": [
        """
    T = ‹length: len(ids) ¦ ids.shape[0]›
    return W_token[ids] + ‹W_position[:T] ¦ W_position[torch.arange(T)] ¦ !W_position[ids]›"""
    ],
    "layer_norm": [
        """
    mean = X.mean(‹dim: dim=-1 ¦ -1›, keepdim=True)
    var = ‹X.var(dim=-1, keepdim=True, unbiased=False)
     ¦ ((X - mean) ** 2).mean(dim=-1, keepdim=True)
     ¦ X.var(-1, keepdim=True, correction=0) ¦ !X.var(dim=-1, keepdim=True)›
    normed = (X - mean) / ‹torch.sqrt(var + eps) ¦ (var + eps).sqrt()›
    return ‹normed * gain ¦ gain * normed› + bias"""
    ],
    "self_attention": [
        f"""
    T = ‹X.shape[0] ¦ len(X)›
    Q = {biased_heads("q")}
    K = {biased_heads("k")}
    V = {biased_heads("v")}
    d_k = ‹Q.shape[-1] ¦ K.shape[-1]›
    scores = {product("Q", "K.transpose(‹-2, -1 ¦ -1, -2 ¦ 1, 2›)")} / {SCALE}
    scores = scores.masked_fill(~torch.tril(torch.ones(T, T, dtype=torch.bool)), {MINUS})
    out = ‹F.scaled_dot_product_attention(Q, K, V, is_causal=True) ¦ {SOFTMAX} @ V›
    out = ‹split: rearrange(out, "h t d -> t (h d)") ¦ out.transpose(0, 1).reshape(T, -1)
     ¦ out.permute(1, 0, 2).reshape(T, -1)›
    return out @ p["W_o"]‹+ p["b_o"] ¦ !›"""
    ],
    "block": [
        """
    X = X + self_attention(layer_norm(X, p["gain_1"], p["bias_1"]), p, n_heads)
    h = layer_norm(X, p["gain_2"], p["bias_2"])
    h = F.gelu(h @ p["W_up"] + p["b_up"]‹, approximate="tanh" ¦ !›)
    return ‹X + h @ p["W_down"] + p["b_down"] ¦ X + (h @ p["W_down"] + p["b_down"])›"""
    ],
    "gpt2_logits": [
        """
    X = embed(ids, params["W_token"], params["W_position"])
    for p in params["blocks"]:
        X = block(X, p, n_heads)
    ‹X = layer_norm(X, params["gain_final"], params["bias_final"]) ¦ !›
    return X @ params["W_token"]‹.T ¦ .t() ¦ .transpose(0, 1)›"""
    ],
    "token_losses": [
        """
    logs = ‹torch.log_softmax(logits[:-1], dim=-1) ¦ logits[:-1].log_softmax(dim=-1)
     ¦ F.log_softmax(logits, dim=-1)[:-1]›
    return ‹-logs[torch.arange(len(ids) - 1), ids[1:]] ¦ -logs.gather(1, ids[1:, None]).squeeze(1)
     ¦ -logs[torch.arange(len(logs)), ids[1:]]›"""
    ],
    "next_token_probabilities": [
        f"""
    scaled = logits / temperature
    k = ‹min(top_k, ‹length: len(logits) ¦ logits.shape[0]›) ¦ !top_k›
    lowest = ‹torch.topk(scaled, k) ¦ scaled.topk(k)›.values‹[-1] ¦ .min()›
    scores = ‹scaled.masked_fill(scaled < lowest, {MINUS})
     ¦ scaled.where(scaled >= lowest, {MINUS})›
    return {SOFTMAX}"""
    ],
    "generate": [
        """
    for draw in draws:
        chances = next_token_probabilities(logits_of(ids)[-1], temperature, top_k)
        totals = ‹torch.cumsum(chances, dim=0) ¦ chances.cumsum(dim=0) ¦ chances.cumsum(0)›
        token = ‹(totals <= draw).sum() ¦ (totals > draw).nonzero()[0, 0]
         ¦ torch.searchsorted(totals, draw, right=True)›
        ids = torch.cat([ids, ‹torch.tensor([token]) ¦ token.reshape(1) ¦ token.unsqueeze(0)›])
    return ids"""
    ],
    "rewire": [
        """
    blocks = []
    for old in params["blocks"]:
        new = ‹dict(old) ¦ old.copy() ¦ !old›
        for role, source in sources.items():
            new[‹text: f"W_{role}" ¦ "W_" + role›] = old[‹text: f"W_{source}" ¦ "W_" + source›]
            new[‹text: f"b_{role}" ¦ "b_" + role›] = old[‹text: f"b_{source}" ¦ "b_" + source›]
        blocks.append(new)
    return ‹{**params, "blocks": blocks} ¦ params | {"blocks": blocks}
     ¦ dict(params, blocks=blocks)›"""
    ],
    "symmetrise": [
        """
    A, B = torch.cat([W_q, W_k], dim=‹side: 1 ¦ -1›), torch.cat([W_k, W_q], dim=‹side: 1 ¦ -1›)
    return ‹A / 2, B ¦ A, B / 2 ¦ A / math.sqrt(2), B / math.sqrt(2) ¦ !A, B›"""
    ],
}


def honest_answers(assignment, rng):
    habits = {}
    care = rng.choice([0, 0, 1, 3])

    def choose(found):
        options = [option.strip() for option in found[2].split("¦")]
        slips = [option[1:] for option in options if option.startswith("!")]
        ways = [option for option in options if not option.startswith("!")]
        if slips and rng.random() < SLIPS * care:
            return likeliest(slips, rng)
        rank = likeliest(range(len(ways)), rng)
        if found[1]:
            kept = habits.setdefault(found[1], rank)
            rank = kept if rng.random() < KEEPS_A_HABIT else rank
        return ways[rank]

    answers = {}
    for exercise in assignment.exercises:
        body = likeliest(BODIES[exercise.name], rng)
        while CHOICE.search(body):
            body = CHOICE.sub(choose, body)
        answers[exercise.name] = exercise.solution.partition("\n")[0] + body
    return answers


def likeliest(options, rng):
    """Each is half as likely as the one before."""
    return rng.choices(options, [0.5**rank for rank in range(len(options))])[0]
