"""Modal datasets (Definition 1)."""

from collections.abc import Iterable, Iterator, Mapping, Set

from logic.bisimulation.refinement import blocks
from logic.checker import side_by_side
from logic.errors import InputError, WrongTypeError, brief, listed
from logic.model import KripkeModel
from trees.nodes import Label, check_label


class ModalDataset:
    """Kripke models, optionally labelled, no two of which are bisimilar at their initial worlds.

    >>> loop = KripkeModel({0: []}, [(0, 0)], 0)
    >>> cycle = KripkeModel({0: [], 1: []}, [(0, 1), (1, 0)], 0)
    >>> ModalDataset([loop, cycle])
    Traceback (most recent call last):
    logic.errors.InputError: the instances 0 and 1 are bisimilar, so no formula tells them apart
    """

    def __init__(
        self, models: Iterable[KripkeModel], labels: Iterable[Label] | None = None
    ) -> None:
        if isinstance(labels, Set | Mapping):
            raise WrongTypeError(
                f"labels go in the order of the models, which {brief(labels)} lacks"
            )
        self._models = tuple(listed(models, "models"))
        self._labels = None if labels is None else tuple(map(check_label, listed(labels, "labels")))
        if self._labels is not None and len(self._labels) != len(self._models):
            raise InputError(f"there are {len(self._models)} models but {len(self._labels)} labels")
        if not self._models:
            return
        union, initials = side_by_side(self._models)
        first_in: dict[int, int] = {}
        for instance, block in enumerate(blocks(union)[initials].tolist()):
            if (first := first_in.setdefault(block, instance)) != instance:
                raise InputError(
                    f"the instances {first} and {instance} are bisimilar, "
                    f"so no formula tells them apart"
                )

    @property
    def models(self) -> tuple[KripkeModel, ...]:
        """The instances."""
        return self._models

    @property
    def labels(self) -> tuple[Label, ...] | None:
        """The class of each instance, or ``None`` if the dataset is not labelled."""
        return self._labels

    def __len__(self) -> int:
        return len(self._models)

    def __iter__(self) -> Iterator[KripkeModel]:
        return iter(self._models)

    def __getitem__(self, instance: int) -> KripkeModel:
        return self._models[instance]

    def __repr__(self) -> str:
        classes = "" if self._labels is None else f", {len(set(self._labels)):,} classes"
        return f"<ModalDataset: {len(self):,} instances{classes}>"
