"""How well probabilities tell events from the rest."""

import numpy as np


def area_under_curve(is_event: np.ndarray, scores: np.ndarray) -> float:
    """The chance that an event outscores a non-event; a tie is half (Hanley and McNeil 1982)."""
    events, others = np.sort(scores[is_event]), np.sort(scores[~is_event])
    # Features with the same predictors must tie, whatever the rounding.
    beaten = np.searchsorted(others, events - 1e-10) + np.searchsorted(others, events + 1e-10)
    return float(beaten.mean() / 2 / len(others))


def confusion(is_event: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Counts by what happened (rows) and what was likelier (columns), the event first."""
    return np.bincount(2 * ~is_event + (chances < 0.5 - 1e-10), minlength=4).reshape(2, 2)
