"induction_scores: copies.roll(1, dims=-1) -> copies.roll(1)": The last column is all False, so nothing passes from one row to the next.
"previous_token_head: 100.0 -> 1000.0": Any factor that is large enough does the job.
"induction_head: 100.0 -> 1000.0": Any factor that is large enough does the job.
