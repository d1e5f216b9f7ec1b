"""What our scikit-learn estimators share: checks on labels, options and fitting."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import exceptions

from logic.errors import InputError, WrongTypeError, brief, is_collection
from logic.models.flat import Indices


class NotFittedError(InputError, exceptions.NotFittedError):  # type: ignore[misc]
    """Both ours and scikit-learn's."""


def check_fitted(estimator: object) -> None:
    """Refuse an estimator that has not been fitted."""
    if not hasattr(estimator, "classes_"):
        raise NotFittedError(f"this {type(estimator).__name__} is not fitted yet: call fit(X, y)")


def encode_labels(y: Any, count: int) -> tuple[NDArray[Any], Indices]:
    """The classes in sorted order, and for each of ``count`` labels its position among them."""
    if not is_collection(y):
        raise WrongTypeError(f"y is a list with one label for each instance, not {brief(y)}")
    given = np.asarray(y, object)
    if given.shape not in ((count,), (count, 1)):
        raise InputError(f"y needs one label for each of {count} instances, not {given.shape}")
    labels = given.ravel().tolist()
    for position, label in enumerate(labels):
        if not isinstance(label, str | Real | np.bool_) or label != label:
            raise InputError(f"instance {position} has no usable label: {brief(label)}")
        if isinstance(label, str) != isinstance(labels[0], str):
            raise InputError(f"the labels mix text and numbers: {brief([labels[0], label])}")
        if isinstance(label, Real) and (abs(label) == np.inf or label % 1):
            raise InputError("the labels are continuous, but a classifier needs classes")
    array = np.array(labels)
    if array.tolist() != labels:  # numpy rounds a mixture of small integers and ones above 2⁶³
        array = np.array(labels, object)
    return np.unique(array, return_inverse=True)


def stored_classes(value: object) -> NDArray[Any]:
    """The classes that a document lists, in the order to which its counts refer."""
    if not isinstance(value, list) or not value:
        raise InputError(f"must be a list that is not empty, not {brief(value)}")
    classes, order = encode_labels(value, len(value))
    if order.tolist() != list(range(len(value))):
        raise InputError("must be distinct and in sorted order")
    return classes


def tree_label(label: Any) -> str | int:
    """One of ``classes_`` as the label of a ``Leaf``."""
    return str(label) if isinstance(label, str) else int(label)


def amount(value: object, name: str) -> float:
    """An option's value, if it is a number that is not negative."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"{name} must be a number, at least 0, not {brief(value)}")
    return float(value)
