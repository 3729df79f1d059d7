"""Each of our algorithms, and its counterpart in scikit-learn."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import CategoricalNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tables import Numbers, Table

BUCKETS = 10


class Inputs(Enum):
    MIXED = "as they are"
    DISCRETIZED = "numbers in buckets"
    NUMBERS = "numbers alone"


@dataclass(frozen=True)
class Contest:
    name: str
    algorithm: str  # With its parameters, as DMX has it after USING.
    target: str | None  # `label` or `amount`. Without one, only the time is compared.
    inputs: Inputs
    encoder: Callable[[Table], ColumnTransformer]
    rival: Callable[[Table], BaseEstimator]


def matrix(table: Table) -> Numbers:
    return np.column_stack([table.numbers, table.states])


def encoder(table: Table, for_numbers: object, for_states: object) -> ColumnTransformer:
    count = table.numbers.shape[1]
    states = list(range(count, count + table.states.shape[1]))
    return make_column_transformer((for_numbers, list(range(count))), (for_states, states), sparse_threshold=0)


def one_hot() -> OneHotEncoder:
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def standardized(table: Table) -> ColumnTransformer:
    return encoder(table, make_pipeline(StandardScaler(), SimpleImputer(add_indicator=True)), one_hot())


def imputed(table: Table) -> ColumnTransformer:
    return encoder(table, make_pipeline(StandardScaler(), SimpleImputer()), one_hot())


def unscaled(table: Table) -> ColumnTransformer:
    return encoder(table, "passthrough", one_hot())


def bucketed(table: Table) -> ColumnTransformer:
    """Buckets of equal counts. A missing value is category 0."""

    def to_buckets(numbers: Numbers) -> Numbers:
        edges = np.nanquantile(table.numbers[: table.training], np.arange(1, BUCKETS) / BUCKETS, axis=0)
        buckets = np.column_stack([np.searchsorted(e, n) for e, n in zip(edges.T, numbers.T)])
        return np.where(np.isnan(numbers), 0.0, buckets + 1)

    return encoder(table, FunctionTransformer(to_buckets), FunctionTransformer(lambda states: states + 1))


def leaf_size(table: Table) -> int:
    """These trees are not pruned, so their leaves must grow with the table if they are not to fit its noise."""
    return max(10, round(math.sqrt(table.training) / 7))


CONTESTS = [
    Contest("Naive Bayes", "Microsoft_Naive_Bayes", "label", Inputs.DISCRETIZED, bucketed, lambda _: CategoricalNB()),
    Contest(
        "Decision tree",
        "Microsoft_Decision_Trees",
        "label",
        Inputs.MIXED,
        unscaled,
        lambda table: DecisionTreeClassifier(min_samples_leaf=leaf_size(table), random_state=0),
    ),
    Contest(
        "Logistic regression",
        "Microsoft_Logistic_Regression (SAMPLE_SIZE = 0)",
        "label",
        Inputs.MIXED,
        standardized,
        lambda _: LogisticRegression(max_iter=1000),
    ),
    Contest(
        "Neural network",
        "Microsoft_Neural_Network (SAMPLE_SIZE = 0, HOLDOUT_PERCENTAGE = 10)",
        "label",
        Inputs.MIXED,
        standardized,
        lambda _: MLPClassifier(early_stopping=True, random_state=0),
    ),
    Contest(
        "Linear regression",
        "Microsoft_Linear_Regression",
        "amount",
        Inputs.NUMBERS,
        imputed,
        lambda _: LinearRegression(),
    ),
    Contest(
        "Regression tree",
        "Microsoft_Decision_Trees",
        "amount",
        Inputs.MIXED,
        unscaled,
        lambda table: DecisionTreeRegressor(min_samples_leaf=leaf_size(table), random_state=0),
    ),
    Contest(
        "K-means",
        "Microsoft_Clustering (CLUSTERING_METHOD = 4, CLUSTER_COUNT = 10, SAMPLE_SIZE = 0)",
        None,
        Inputs.NUMBERS,
        imputed,
        lambda _: KMeans(10, random_state=0),
    ),
    Contest(
        "Gaussian mixture",
        "Microsoft_Clustering (CLUSTERING_METHOD = 2, CLUSTER_COUNT = 10, SAMPLE_SIZE = 0)",
        None,
        Inputs.NUMBERS,
        imputed,
        lambda _: GaussianMixture(10, covariance_type="diag", random_state=0),
    ),
]
