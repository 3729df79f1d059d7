#!/usr/bin/env python3
"""Backup, the nightly load, new partitions and appends, over XMLA with the standard library alone.

The server and the login come from CUBEKILN_URL, CUBEKILN_USER and CUBEKILN_PASSWORD. Cubes go by their IDs.

    tasks.py backup DATABASE FILE
    tasks.py load DATABASE CUBE [MONTHS [TODAY]]
    tasks.py partition DATABASE CUBE MEASURE_GROUP NAME QUERY
    tasks.py add DATABASE TABLE PARTITION QUERY
"""

import base64
import datetime
import json
import os
import re
import sys
import urllib.request
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element, fromstring
from xml.sax.saxutils import escape

ENGINE = "http://schemas.microsoft.com/analysisservices/2003/engine"


def elements(**texts: str) -> str:
    return "".join(f"<{name}>{escape(text)}</{name}>" for name, text in texts.items())


def send(method: str, content: str) -> Element:
    """A failure has status 200 too, so the answer is searched for errors."""
    login = base64.b64encode(f"{os.environ['CUBEKILN_USER']}:{os.environ['CUBEKILN_PASSWORD']}".encode()).decode()
    envelope = (
        '<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>'
        f'<{method} xmlns="urn:schemas-microsoft-com:xml-analysis">{content}</{method}></Body></Envelope>'
    )
    headers = {"Content-Type": "text/xml", "Authorization": f"Basic {login}"}
    with urllib.request.urlopen(urllib.request.Request(os.environ["CUBEKILN_URL"], envelope.encode(), headers)) as reply:
        answer = fromstring(reply.read())
    for warning in answer.iterfind(".//{*}Warning"):
        print("Warning:", warning.get("Description"), file=sys.stderr)
    if errors := answer.findall(".//{*}Error[@Description]"):
        sys.exit("\n".join(error.attrib["Description"] for error in errors))
    return answer


def run_batch(commands: str) -> None:
    send("Execute", f'<Command><Batch xmlns="{ENGINE}">{commands}</Batch></Command>')


def definition(**path: str) -> Element:
    restrictions = f"<Restrictions><RestrictionList>{elements(**path)}</RestrictionList></Restrictions>"
    return send("Discover", "<RequestType>DISCOVER_XML_METADATA</RequestType>" + restrictions)


def text_of(element: Element, name: str) -> str:
    return element.findtext("{*}" + name, "")


def process(kind: str, paths: Iterable[str]) -> str:
    commands = "".join(f"<Process><Type>{kind}</Type><Object>{path}</Object></Process>" for path in paths)
    return f"<Parallel>{commands}</Parallel>"


def backup(database: str, file: str) -> None:
    options = elements(File=file, AllowOverwrite="true")
    command = f'<Backup xmlns="{ENGINE}"><Object>{elements(DatabaseID=database)}</Object>{options}</Backup>'
    send("Execute", f"<Command>{command}</Command>")


def load(database: str, cube: str, months: str = "0", today: str = "") -> None:
    """With 0 months, loads all. A partition's name ends in its month: "Sales 202410"."""
    target = definition(DatabaseID=database, CubeID=cube)
    dimensions = {
        elements(DatabaseID=database, DimensionID=text_of(dimension, "DimensionID"))
        for dimension in target.iterfind(".//{*}Cube/{*}Dimensions/{*}Dimension")
    }
    month_of: dict[str, str] = {}
    for group in target.iterfind(".//{*}MeasureGroups/{*}MeasureGroup"):
        for one in group.iterfind("{*}Partitions/{*}Partition"):
            path = elements(DatabaseID=database, CubeID=cube, MeasureGroupID=text_of(group, "ID"))
            month_of[path + elements(PartitionID=text_of(one, "ID"))] = "".join(re.findall(r"\d{6}$", text_of(one, "Name")))
    if int(months) == 0:
        run_batch(process("ProcessFull", dimensions) + process("ProcessFull", month_of))
        return
    day = datetime.date.fromisoformat(today) if today else datetime.date.today()
    year, month = divmod(day.year * 12 + day.month - int(months), 12)
    first = f"{year:04}{month + 1:02}"
    run_batch(
        process("ProcessUpdate", dimensions)
        + process("ProcessFull", (path for path, period in month_of.items() if not period))
        + process("ProcessData", (path for path, period in month_of.items() if period >= first))
        + process("ProcessDefault", month_of)
    )


def partition(database: str, cube: str, measure_group: str, name: str, query: str) -> None:
    """Creates a partition if it is missing, like the first but for the query, and loads it."""
    group = {"DatabaseID": database, "CubeID": cube, "MeasureGroupID": measure_group}
    existing = definition(**group).findall(".//{*}Partitions/{*}Partition")
    create = ""
    if name not in (text_of(one, "ID") for one in existing):
        source = elements(DataSourceID=text_of(existing[0], "Source/{*}DataSourceID"), QueryDefinition=query)
        design = text_of(existing[0], "AggregationDesignID")
        create = f"""
            <Create xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
              <ParentObject>{elements(**group)}</ParentObject>
              <ObjectDefinition><Partition>
                {elements(ID=name, Name=name)}<Source xsi:type="QueryBinding">{source}</Source>
                {elements(AggregationDesignID=design) if design else ""}
              </Partition></ObjectDefinition>
            </Create>"""
    run_batch(create + process("ProcessFull", [elements(**group, PartitionID=name)]))


def add(database: str, table: str, name: str, query: str) -> None:
    """Adds the rows of a query to a partition of a tabular model, which keeps its own query."""
    target = {"database": database, "table": table, "partition": name}
    override = {"partitions": [{"originalObject": target, "source": {"query": query}}]}
    command = {"refresh": {"type": "add", "objects": [target], "overrides": [override]}}
    send("Execute", f"<Command>{elements(Statement=json.dumps(command))}</Command>")


if __name__ == "__main__":
    tasks: dict[str, Callable[..., None]] = {task.__name__: task for task in (backup, load, partition, add)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
