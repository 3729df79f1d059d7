"""The tables that models are compared on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
States = NDArray[np.int64]

TEST_CASES = 20_000


@dataclass(frozen=True)
class Table:
    """Its first `training` cases are learnt from, and the others held out. A missing value is NaN or -1."""

    name: str
    training: int
    numbers: Numbers
    states: States
    label: States
    amount: Numbers | None  # A second outcome, for regression.

    def without_states(self) -> "Table":
        return replace(self, states=self.states[:, :0])

    def number_names(self) -> list[str]:
        return [f"n{i}" for i in range(self.numbers.shape[1])]

    def state_names(self) -> list[str]:
        return [f"s{i}" for i in range(self.states.shape[1])]

    def write(self, folder: Path) -> None:
        """Writes `training.parquet` and `test.parquet`, with the states as text."""
        columns: dict[str, NDArray[np.generic]] = {
            "id": np.arange(len(self.label)),
            "label": self.label,
        }
        if self.amount is not None:
            columns["amount"] = self.amount
        items = list(columns)
        columns.update(zip(self.number_names(), self.numbers.T.copy()))
        columns.update(zip(self.state_names(), self.states.T.copy()))
        items += [f"CASE WHEN NOT isnan({name}) THEN {name} END AS {name}" for name in self.number_names()]
        items += [f"CASE WHEN {name} >= 0 THEN 'state ' || {name} END AS {name}" for name in self.state_names()]
        with duckdb.connect() as database:
            database.register("cases", columns)
            for part, test in (("training", "<"), ("test", ">=")):
                rows = database.sql(f"SELECT {', '.join(items)} FROM cases WHERE id {test} {self.training}")
                rows.write_parquet(str(folder / f"{part}.parquet"))


class Generator:
    """Draws inputs, six continuous and five discrete, and the parts that outcomes are made of."""

    STATE_COUNTS = (2, 3, 5, 8, 20)

    def __init__(self, seed: list[int], training: int) -> None:
        self.random = np.random.default_rng(seed)
        self.training = training
        self.count = training + TEST_CASES
        self.numbers = self.random.normal(size=(self.count, 6))
        self.numbers[:, 5] = 0.8 * self.numbers[:, 4] + 0.6 * self.numbers[:, 5]
        self.states = np.column_stack(
            [self.random.choice(n, self.count, p=self.random.dirichlet(np.full(n, 4.0))) for n in self.STATE_COUNTS]
        )

    def additive(self) -> Numbers:
        total: Numbers = self.numbers[:, :5] @ self.random.normal(size=5)
        for i, size in enumerate(self.STATE_COUNTS[:4]):
            total += self.random.normal(size=size)[self.states[:, i]]
        return total - total.mean()

    def curved(self) -> Numbers:
        a, b, c, d = self.numbers[:, self.random.permutation(4)].T
        total: Numbers = 2 * a * b + c**2 + np.where(self.states[:, 0] == 0, 2, -2) * np.sin(2 * d)
        return total - total.mean()

    def rules(self, depth: int = 5) -> Numbers:
        """The values of a random tree's leaves."""
        if depth == 0:
            return np.full(self.count, 4 * self.random.normal())
        column = self.random.integers(5)
        if self.random.random() < 0.5:
            test = self.numbers[:, column] < 0.5 * self.random.normal()
        else:
            test = self.random.permutation(self.STATE_COUNTS[column])[self.states[:, column]] % 2 == 0
        return np.where(test, self.rules(depth - 1), self.rules(depth - 1))

    def table(self, name: str, scores: list[Numbers], missing: float) -> Table:
        """The label is the class of the highest score, after noise. Then a share of the inputs is blanked."""
        stacked = np.column_stack([np.zeros(self.count), *scores])
        label = (stacked + self.random.gumbel(size=stacked.shape)).argmax(axis=1)
        amount = 100 + 10 * (scores[0] + self.random.normal(size=self.count))
        numbers = self.numbers * [1, 10, 1000, 0.01, 5, 5] + [0, 40, 50_000, 0, -3, 7]
        numbers[self.random.random(numbers.shape) < missing] = np.nan
        states = np.where(self.random.random(self.states.shape) < missing, -1, self.states)
        return Table(name, self.training, numbers, states, label, amount)


def generated(seed: int) -> Iterator[Table]:
    made = Generator([seed, 0], 1_000)
    yield made.table("Small", [made.additive()], missing=0.05)
    made = Generator([seed, 1], 20_000)
    yield made.table("Additive", [made.additive() for _ in range(4)], missing=0.15)
    made = Generator([seed, 2], 20_000)
    yield made.table("Rules", [made.rules(), made.rules()], missing=0.03)
    made = Generator([seed, 3], 20_000)
    yield made.table("Curved", [made.curved()], missing=0)


def large(seed: int, cases: int) -> Table:
    made = Generator([seed, 4], cases)
    return made.table("Large", [made.additive() + made.curved() / 2 + made.rules() / 2], missing=0.03)


def target_mail(path: Path, seed: int) -> Table:
    """Adventure Works' customers: whether each bought a bike. 30% are held out."""
    numbers = ["Age", "NumberCarsOwned", "NumberChildrenAtHome", "TotalChildren", "YearlyIncome"]
    states = [
        "CommuteDistance",
        "EnglishEducation",
        "EnglishOccupation",
        "Gender",
        "HouseOwnerFlag",
        "MaritalStatus",
        "Region",
    ]
    with duckdb.connect() as database:
        columns = database.read_parquet(str(path)).order("CustomerKey").fetchnumpy()
    order = np.random.default_rng([seed, 5]).permutation(len(columns["BikeBuyer"]))
    inputs = np.column_stack([np.asarray(columns[name], dtype=np.float64) for name in numbers])[order]
    codes = np.column_stack([np.unique(columns[name], return_inverse=True)[1] for name in states])[order]
    label = np.asarray(columns["BikeBuyer"], dtype=np.int64)[order]
    return Table("vTargetMail", len(order) * 7 // 10, inputs, codes, label, None)
