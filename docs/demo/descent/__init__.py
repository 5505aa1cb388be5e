"""Gradient descent on plain numbers: the library that the demo documents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy


@dataclass
class Parameter:
    """A number to be optimized, with its gradient."""

    value: float
    grad: float | None = 0.0


class SGD:
    """Gradient descent, with optional momentum.

    Examples:
        .. code-block:: python
            :name: minimize

            >>> from descent import SGD, Parameter
            >>> x = Parameter(0.0)
            >>> optimizer = SGD([x], learning_rate=0.25)
            >>> for _ in range(50):
            ...     x.grad += 2 * (x.value - 3)  # the slope of (x - 3) ** 2
            ...     optimizer.step()
            ...     optimizer.clear_grad()
            >>> x.value
            3.0

        .. code-block:: python
            :name: bad-rate

            >>> from descent import SGD
            >>> SGD([], learning_rate=-1)
            Traceback (most recent call last):
                ...
            ValueError: learning_rate must be positive, not -1
    """

    def __init__(
        self, parameters: Iterable[Parameter], learning_rate: float = 0.1, momentum: float = 0.0
    ) -> None:
        if learning_rate <= 0:
            raise ValueError(f"learning_rate must be positive, not {learning_rate}")
        self.parameters = list(parameters)
        self.learning_rate = learning_rate
        self.momentum = momentum
        self._velocities = [0.0] * len(self.parameters)

    def step(self) -> None:
        """Move each parameter against its gradient.

        Examples:
            >>> from descent import SGD, Parameter
            >>> x = Parameter(1.0, grad=2.0)
            >>> optimizer = SGD([x], learning_rate=0.1, momentum=0.5)
            >>> optimizer.step()
            >>> x.value
            0.8
            >>> optimizer.step()
            >>> x.value
            0.5
        """
        for index, parameter in enumerate(self.parameters):
            if parameter.grad is not None:
                self._velocities[index] = self.momentum * self._velocities[index] + parameter.grad
                parameter.value -= self.learning_rate * self._velocities[index]

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Forget the gradients.

        Examples:
            >>> from descent import SGD, Parameter
            >>> x = Parameter(1.0, grad=2.0)
            >>> SGD([x]).clear_grad()
            >>> x
            Parameter(value=1.0, grad=0.0)
        """
        for parameter in self.parameters:
            parameter.grad = 0.0 if set_to_zero else None


def clip(grads: "numpy.ndarray", limit: float = 1.0) -> "numpy.ndarray":
    """Shrink an array of gradients so that its length is at most `limit`.

    Examples:
        >>> import numpy
        >>> from descent import clip
        >>> clip(numpy.array([300.0, 400.0]))
        array([0.6, 0.8])
    """
    wide = grads.astype("float64")  # the squares would overflow float16
    length = float((wide * wide).sum()) ** 0.5
    return (wide * limit / max(length, limit)).astype(grads.dtype, casting="same_kind")
