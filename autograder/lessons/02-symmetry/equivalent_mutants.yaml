"asymmetry: S - S.T -> S.T - S": The absolute value removes the sign.
"asymmetry: np.abs(S - S.T) -> S - S.T": Every difference appears with both signs.
"is_symmetric: bool(asymmetry(S) <= limit) -> asymmetry(S) <= limit": A NumPy bool is accepted.
"self_attention_counterexample: 0.0 -> 1.0": Still a counterexample, with 3 against 2.
"self_attention_counterexample: 0.0 -> 1.0 (2)": Still a counterexample, with 3 against 1.
"self_attention_counterexample: 1.0 -> 10.0": Still a counterexample, with 30 against 9.
"self_attention_counterexample: 3.0 -> 30.0": Still a counterexample, with 30 against 1.
"self_attention_counterexample: np.array([[1.0, 0.0], [3.0, 0.0]]) -> [[1.0, 0.0], [3.0, 0.0]]": The same tokens, as nested lists.
