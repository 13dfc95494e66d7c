"""Which model most people follow, if they may differ (Stephan et al. 2009; Rigoux et al. 2014)."""

import numpy as np
from scipy.special import digamma, expit, gammainc, gammaincinv, gammaln, logsumexp, softmax

_LEVELS = (np.arange(4000) + 0.5) / 4000


def exceedance(log_evidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From people x models: each model's expected frequency, and protected exceedance probability.

    That is the chance that it is the most frequent, allowing that all may be equally so.
    """
    log_evidence = log_evidence - log_evidence.max(axis=1, keepdims=True)
    models = log_evidence.shape[1]
    counts = np.ones(models)
    for _ in range(10_000):
        before, counts = counts, 1 + softmax(log_evidence + digamma(counts), axis=1).sum(axis=0)
        if np.abs(counts - before).max() < 1e-6:
            break
    log_shares = digamma(counts) - digamma(counts.sum())
    divergence = gammaln(counts.sum()) - gammaln(counts).sum() - gammaln(models)
    divergence += (counts - 1) @ log_shares
    unequal = logsumexp(log_evidence + log_shares, axis=1).sum() - divergence
    equal = (logsumexp(log_evidence, axis=1) - np.log(models)).sum()
    risk = expit(equal - unequal)
    return counts / counts.sum(), (1 - risk) * _largest(counts) + risk / models


def _largest(counts: np.ndarray) -> np.ndarray:
    """The chance that each share of a Dirichlet, and so each of its gammas, is the largest."""
    chances = np.array(
        [
            gammainc(np.delete(counts, k)[:, None], gammaincinv(count, _LEVELS)).prod(axis=0).mean()
            for k, count in enumerate(counts)
        ]
    )
    return chances / chances.sum()
