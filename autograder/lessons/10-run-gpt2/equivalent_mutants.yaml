"generate: 0 -> -1": The probabilities have one axis.
"next_token_probabilities: -1 -> 0": The logits have one axis.
"self_attention: X @ p['W_k'] + p['b_k'] -> X @ p['W_k']": b_k adds the same number to a whole row of scores, which softmax ignores.
"self_attention: X @ p['W_k'] + p['b_k'] -> X @ p['W_k'] - p['b_k']": b_k adds the same number to a whole row of scores, which softmax ignores.
