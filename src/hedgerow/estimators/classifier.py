"""The rule learners as a scikit-learn classifier."""

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from hedgerow.estimators.inputs import rule_columns
from hedgerow.estimators.targets import by_sample, encoded, without_unlabelled
from hedgerow.files.atomic import PathLike
from hedgerow.files.models import load_model, save_model
from hedgerow.files.store import Store
from hedgerow.frames import as_dataset, with_dates
from hedgerow.rules.dataset import Packed
from hedgerow.rules.fitting import FitOptions, fit_model
from hedgerow.rules.model import RuleModel
from hedgerow.rules.options import RuleOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Learn a short rule from a raw table, with a bound on its error on new rows.

    If the rows are independent draws from the population that the rule will meet, then with probability
    ``confidence`` its true error is at most the p at which
    P[Binomial(rows, p) <= training errors] = (1 - confidence) exp(-cost), where the cost is the length of
    the rule's description. ``certificate_`` has the bound and all its assumptions.

    ``X`` is a pandas or Polars frame, a dict of columns, an array, a sparse matrix or a store. Numbers,
    categories, Booleans, dates (also as ISO text) and missing values need no preparation.

    Parameters
    ----------
    method : {"search", "greedy-cover", "elimination"}
        The search tolerates noise and chooses its own size. The other two are the classical learners.
    form : {"list", "and", "or"}, optional
        Unset, it is "list" for the search and "and" for the others.
    max_conditions : int, optional
        The most single tests over all lines. A range is two, and a set is one for each member.
    positive : label, optional
        The label that an "and" or "or" rule describes. Unset, it is 1 or True, or else the better fit.
    epsilon : float
        Greedy cover stops when at most ``epsilon * rows / 2`` negative rows remain.
    max_uncovered : int, optional
        The same, as a number of rows.
    class_weight : "balanced" or dict, optional
        How many rows a row of each class counts as in the search. "balanced" makes the classes
        matter equally, without counting as more rows.
    keep_identifiers : bool
        Whether the rule may use columns that look like row numbers or identifiers.
    confidence : float
        The probability with which the bounds hold.
    screened : bool, optional
        Certify 0/1 features that came from the data, such as k-mers. Unset, it is on for a store.
    client : distributed.Client, optional
        Scan a store on this client's workers.

    Attributes
    ----------
    rule_ : FittedRule
        ``str(rule_)`` is the printed rule.
    n_conditions_ : int
    certificate_ : RuleCertificate
        With ``error_bound``, ``class_error_bounds``, ``confidence``, ``assumptions`` and ``vacuous``.
    equivalents_ : tuple of Equivalents
        For a store, the features that share each chosen one's pattern.
    model_ : RuleModel
        All of these, as ``save`` writes them.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((1000, 20)) < 0.5
    >>> model = RuleClassifier(form="and").fit(X, X[:, 3] & ~X[:, 7])
    >>> model.n_conditions_, round(model.certificate_.error_bound, 3)
    (2, 0.016)

    References
    ----------
    Blumer, Ehrenfeucht, Haussler and Warmuth (1987), "Occam's razor".
    """

    def __init__(
        self,
        method: str = "search",
        form: str | None = None,
        *,
        max_conditions: int | None = None,
        positive: Any = None,
        epsilon: float = 0.0,
        max_uncovered: int | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        keep_identifiers: bool = False,
        confidence: float = 0.95,
        screened: bool | None = None,
        client: Any = None,
    ) -> None:
        self.method = method
        self.form = form
        self.max_conditions = max_conditions
        self.positive = positive
        self.epsilon = epsilon
        self.max_uncovered = max_uncovered
        self.class_weight = class_weight
        self.keep_identifiers = keep_identifiers
        self.confidence = confidence
        self.screened = screened
        self.client = client

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, client: Any = None) -> Self:
        """Learn and certify a rule.

        For a store, ``y`` follows ``store.samples``, and None skips one. A dict, or a pandas Series that is
        indexed by the samples' names, is matched by name.

        A weight counts as so many repeats of its row in the search, and 0 drops the row. Where the other
        weights average under 1, they are first scaled up to average 1.
        """
        learner = RuleOptions(**{option.name: getattr(self, option.name) for option in fields(RuleOptions)})
        options = FitOptions(learner, self.positive, self.class_weight, self.confidence, self.screened)
        data = with_dates(as_dataset(X))
        y, sample_weight = by_sample(data, y, sample_weight)
        classes, labels = encoded(y, data.n_rows)
        sample_weight = without_unlabelled(labels, sample_weight, may_lack_labels=isinstance(data, Packed))
        scanner = None
        if (client := self.client if client is None else client) is not None:
            from hedgerow.cluster import ClusterScanner

            scanner = ClusterScanner(client, data)
        model = fit_model(data, labels, options, sample_weight=sample_weight, scanner=scanner)
        self.__dict__.pop("feature_names_in_", None)
        if model.named and not isinstance(data, Packed):
            self.feature_names_in_ = np.array(data.names, object)
        kept = set(model.rule.classes)
        return self._adopt(model, classes[[label in kept for label in labels.classes]])

    def apply(self, X: Any) -> np.ndarray:
        """The line that decides each row, counted from 0. The default comes after the last line."""
        return self._lines(X).astype(np.intp)

    def predict(self, X: Any) -> np.ndarray:
        """The label of each row. A frame or store needs only the rule's columns, in any order."""
        lines = self._lines(X)
        return self.classes_[self.rule_.labels].take(lines)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows by ``classes_``: the smoothed share of each class among the training rows of a row's line."""
        lines = self._lines(X)
        return self.rule_.probabilities.take(lines, axis=0)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are predicted rightly. A store's labels are matched as in ``fit``."""
        if isinstance(X, Store | Packed):
            y, sample_weight = by_sample(as_dataset(X), y, sample_weight)
        return float(super().score(X, y, sample_weight))

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for ``hedgerow.load`` and the commands predict, verify and export."""
        check_is_fitted(self)
        save_model(self.model_, path)

    def plot(self) -> "Figure":
        """The rule's lines, confusion matrix and error against size, as a Matplotlib figure."""
        from hedgerow.report.rule_plots import model_figure

        check_is_fitted(self)
        return model_figure(self.model_)

    def report(self, path: PathLike) -> None:
        """Write the rule, its errors and its certificate as one self-contained HTML page."""
        from hedgerow.report.pages import write_model_page

        check_is_fitted(self)
        write_model_page(path, self.model_)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A saved model, fitted. ``hedgerow.load`` does the same."""
        model = load_model(path)
        classifier = cls(**{name: model.options[name] for name in cls().get_params().keys() & model.options})
        classes = model.rule.classes
        return classifier._adopt(
            model, np.array(classes, None if len(set(map(type, classes))) == 1 else object)
        )

    def _lines(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.rule_.apply(*rule_columns(self.model_, X))

    def _adopt(self, model: RuleModel, classes: np.ndarray) -> Self:
        self.model_, self.classes_, self.n_features_in_ = model, classes, model.columns
        self.rule_, self.n_conditions_ = model.rule, model.rule.size
        self.certificate_, self.equivalents_ = model.certificate, model.equivalents
        return self

    def __str__(self) -> str:
        return str(self.model_) if hasattr(self, "model_") else repr(self)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, str]:
        """Once fitted, a notebook shows the rule in place of scikit-learn's diagram of options."""
        if not hasattr(self, "model_"):
            return super()._repr_mimebundle_(**kwargs)
        from hedgerow.report.pages import model_fragment

        return {"text/plain": str(self), "text/html": model_fragment(self.model_)}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out the client, which is a live connection."""
        return super().__getstate__() | {"client": None}

    def __sklearn_clone__(self) -> Self:
        """Clones share the client, which cannot be copied."""
        options = self.get_params(deep=False) | {"client": None}
        twin = type(self)(**{name: clone(value, safe=False) for name, value in options.items()})
        twin.client = self.client
        if hasattr(self, "_metadata_request"):
            twin._metadata_request = clone(self._metadata_request, safe=False)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags
