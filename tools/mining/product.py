"""Drives the program from its command line, in DMX."""

import csv
import io
import subprocess
import time
from pathlib import Path

import numpy as np

from contests import BUCKETS, Contest, Inputs
from tables import Numbers, Table

DATABASE = """<Database xmlns="http://schemas.microsoft.com/analysisservices/2003/engine"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <ID>Mining</ID>
  <Name>Mining</Name>
  <DataSources>
    <DataSource xsi:type="RelationalDataSource">
      <ID>Files</ID>
      <Name>Files</Name>
      <ConnectionString>Data Source=redirected</ConnectionString>
    </DataSource>
  </DataSources>
</Database>
"""


class Product:
    """A database in `folder`, whose source is one table."""

    def __init__(self, program: Path, folder: Path, table: Table) -> None:
        self.program = program
        self.data = folder / "data"
        source = folder / "source"
        source.mkdir()
        table.write(source)
        definition = folder / "Mining.asdatabase"
        definition.write_text(DATABASE)
        self.run("deploy", str(definition), "--source", str(source))

    def run(self, *arguments: str) -> str:
        command = [str(self.program), *arguments, "--data", str(self.data), "--format", "csv"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"cubekiln {' '.join(arguments)}\n{done.stderr}")
        return done.stdout

    def execute(self, statement: str) -> str:
        return self.run("exec", "--database", "Mining", "-c", statement)

    def define(self, contest: Contest, table: Table) -> None:
        """Makes a structure, loads its cases, and only then adds the model."""
        content = f"DISCRETIZED(EQUAL_AREAS, {BUCKETS})" if contest.inputs is Inputs.DISCRETIZED else "CONTINUOUS"
        columns = {"id": "LONG KEY"}
        columns |= {name: f"DOUBLE {content}" for name in table.number_names()}
        columns |= {name: "TEXT DISCRETE" for name in table.state_names()}
        if contest.target is not None:
            columns[contest.target] = "LONG DISCRETE" if contest.target == "label" else "DOUBLE CONTINUOUS"
        names = ", ".join(columns)
        declarations = ", ".join(f"{name} {kind}" for name, kind in columns.items())
        usage = "" if contest.target is None else " PREDICT_ONLY"
        self.execute(f"CREATE MINING STRUCTURE Trial ({declarations})")
        self.execute(f"INSERT INTO MINING STRUCTURE Trial ({names}) OPENQUERY(Files, 'SELECT {names} FROM training')")
        self.execute(
            f"ALTER MINING STRUCTURE Trial ADD MINING MODEL Learner ({names}{usage}) USING {contest.algorithm}"
        )

    def train(self) -> float:
        """The seconds from the program's start to its end, in which it trains on the cached cases and commits."""
        self.execute("DELETE FROM MINING MODEL Learner")
        start = time.perf_counter()
        self.execute("INSERT INTO MINING MODEL Learner")
        return time.perf_counter() - start

    def predict(self, target: str, table: Table) -> Numbers:
        """For the held-out cases, in order. The model is not shown their outcomes."""
        names = ", ".join(["id", *table.number_names(), *table.state_names()])
        answer = self.execute(
            f"SELECT t.id, Predict({target}) FROM Learner "
            f"NATURAL PREDICTION JOIN OPENQUERY(Files, 'SELECT {names} FROM test') AS t"
        )
        rows = np.array(list(csv.reader(io.StringIO(answer)))[1:], dtype=np.float64)
        predictions: Numbers = rows[rows[:, 0].argsort(), 1]
        return predictions

    def drop(self) -> None:
        self.execute("DROP MINING STRUCTURE Trial")
