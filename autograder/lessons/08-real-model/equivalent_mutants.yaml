"head_asymmetry: M - M.mT -> M.mT - M": A matrix and its negative have the same norm.
