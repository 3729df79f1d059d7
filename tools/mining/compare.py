"""Compares the accuracy and training time of mining models with scikit-learn's. Run it with `./dev mining`."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import sklearn
from sklearn.metrics import accuracy_score, r2_score

import tables
from contests import CONTESTS, Contest, Inputs, matrix
from product import Product
from tables import Table

MARGIN = 2  # Points of accuracy, or hundredths of R².


@dataclass(frozen=True)
class Result:
    contest: Contest
    table: str
    scores: tuple[float, float] | None  # Ours and theirs.
    our_seconds: float
    encoding_seconds: float
    fit_seconds: float

    def is_behind(self) -> bool:
        return self.scores is not None and not self.scores[0] >= self.scores[1] - MARGIN


def hold(contest: Contest, table: Table, product: Product, runs: int) -> Result:
    if contest.inputs is Inputs.NUMBERS:
        table = table.without_states()
    outcomes = table.amount if contest.target == "amount" else table.label
    assert outcomes is not None
    inputs = matrix(table)
    product.define(contest, table)
    times = []
    for _ in range(runs):
        ours = product.train()
        encoder, rival = contest.encoder(table), contest.rival(table)
        start = time.perf_counter()
        encoded = encoder.fit_transform(inputs[: table.training])
        middle = time.perf_counter()
        rival.fit(encoded, outcomes[: table.training])
        times.append((ours, middle - start, time.perf_counter() - middle))
    scores = None
    if contest.target is not None:
        score = r2_score if contest.target == "amount" else accuracy_score
        truth = outcomes[table.training :]
        theirs = rival.predict(encoder.transform(inputs[table.training :]))
        scores = (100 * score(truth, product.predict(contest.target, table)), 100 * score(truth, theirs))
    product.drop()
    return Result(contest, table.name, scores, *(statistics.median(column) for column in zip(*times)))


def hold_all(options: argparse.Namespace, table: Table, is_timed: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory(prefix="cubekiln-mining-") as folder:
        product = Product(options.program, Path(folder), table)
        for contest in CONTESTS:
            is_possible = table.amount is not None if contest.target == "amount" else contest.target or is_timed
            if is_possible and options.only.lower() in contest.name.lower():
                print(f"{table.name}: {contest.name}", file=sys.stderr)
                yield hold(contest, table, product, options.runs if is_timed else 1)


def report(results: list[Result], timed: list[Result], cases: int) -> None:
    print(f"Held-out accuracy, or R² for a number, in percent. scikit-learn is {sklearn.__version__}.\n")
    print("| Model | Table | Cubekiln | scikit-learn | Difference |\n|---|---|---:|---:|---:|")
    for result in sorted(results + timed, key=lambda result: CONTESTS.index(result.contest)):
        if result.scores is not None:
            ours, theirs = result.scores
            verdict = " BEHIND" if result.is_behind() else ""
            figures = f"{ours:.1f} | {theirs:.1f} | {ours - theirs:+z.1f}{verdict}"
            print(f"| {result.contest.name} | {result.table} | {figures} |")
    if not timed:
        return
    print(f"\nSeconds to train on {cases:,} cases. Ours is a whole run of the program on the structure's cached cases:")
    print("start, encoding, training and commit. scikit-learn's inputs are arrays of numbers in memory.\n")
    print("| Model | Cubekiln | scikit-learn, fit | With its encoding |\n|---|---:|---:|---:|")
    for result in timed:
        whole = result.fit_seconds + result.encoding_seconds
        print(f"| {result.contest.name} | {result.our_seconds:.2f} | {result.fit_seconds:.2f} | {whole:.2f} |")


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev mining", description=__doc__)
    parser.add_argument("program", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1, help="of the tables")
    parser.add_argument("--cases", type=int, default=1_000_000, help="in the table that is timed; 0 leaves it out")
    parser.add_argument("--runs", type=int, default=1, help="how many timings to take the median of")
    parser.add_argument("--only", default="", metavar="TEXT", help="the models whose names have this text")
    options = parser.parse_args()
    if options.runs < 1 or options.cases < 0 or options.seed < 0:
        parser.error("--runs must be at least 1, and --cases and --seed at least 0")
    if not any(options.only.lower() in contest.name.lower() for contest in CONTESTS):
        parser.error(f"--only matches none of {', '.join(contest.name for contest in CONTESTS)}")

    small = list(tables.generated(options.seed))
    customers = Path(os.environ.get("CUBEKILN_CORPUS", ""), "data/adventureworks/views/vTargetMail.parquet")
    if customers.exists():
        small.append(tables.target_mail(customers, options.seed))
    else:
        print("Skipping vTargetMail: CUBEKILN_CORPUS does not hold it.", file=sys.stderr)
    results = [result for table in small for result in hold_all(options, table, is_timed=False)]
    timed = list(hold_all(options, tables.large(options.seed, options.cases), is_timed=True)) if options.cases else []
    report(results, timed, options.cases)
    return int(any(result.is_behind() for result in results + timed))


if __name__ == "__main__":
    sys.exit(main())
