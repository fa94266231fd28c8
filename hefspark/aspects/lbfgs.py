"""L-BFGS in single precision. With many parameters, SciPy's steps cost more than the loss."""

from collections import deque
from collections.abc import Callable

import numpy as np

_MEMORY, _MOST_HALVINGS, _ENOUGH_DECREASE = 6, 20, 1e-4

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def minimize(loss: Loss, start: np.ndarray, steps: int) -> np.ndarray:
    """Take at most `steps` steps downhill. `loss` gives its value and its gradient."""
    point, (value, gradient) = start, loss(start)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    for _ in range(steps if gradient.any() else 0):
        move = _direction(gradient, history)
        for _ in range(_MOST_HALVINGS):
            new_value, new_gradient = loss(point + move)
            if new_value < value + _ENOUGH_DECREASE * float(gradient @ move):
                break
            move /= 2
        else:
            break
        change = new_gradient - gradient
        if (curvature := float(move @ change)) > 1e-10:
            history.append((move, change, curvature))
        point, value, gradient = point + move, new_value, new_gradient
    return point


def _direction(
    gradient: np.ndarray, history: deque[tuple[np.ndarray, np.ndarray, float]]
) -> np.ndarray:
    """The two-loop recursion (Nocedal and Wright, algorithm 7.4)."""
    if not history:
        return -gradient / np.linalg.norm(gradient)
    direction, amounts = -gradient, []
    for move, change, curvature in reversed(history):
        amounts.append(float(move @ direction) / curvature)
        direction -= amounts[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (move, change, curvature), amount in zip(history, reversed(amounts), strict=True):
        direction += (amount - float(change @ direction) / curvature) * move
    return direction
