"pointer_targets: tokens.argsort(dim=-1) -> tokens.argsort()": The last axis is the default.
"train_step: loss.item() -> loss": A 0-d tensor counts as one number.
"what_changes: optimizer.zero_grad() -> optimizer": The exercise says nothing of gradients left by an earlier call, so its models have none.
"what_changes: optimizer.zero_grad() -> pass": The exercise says nothing of gradients left by an earlier call, so its models have none.
"what_changes: p.detach() -> p": The clone copies the values either way.
