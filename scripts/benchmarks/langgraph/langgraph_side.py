"""LangGraph's side of ../langgraph.ts. job.ts describes its arguments and what it prints."""

import itertools
import json
import operator
import re
import sys
import time
import uuid
from pathlib import Path
from typing import Annotated, TypedDict


def megabytes(field):
    kib = re.search(rf"^{field}:\s*(\d+)", Path("/proc/self/status").read_text(), re.MULTILINE)[1]
    return int(kib) * 1024 / 1e6


BARE = megabytes("VmRSS")

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send

ANSWER_CHARS = 1000
SYNCHRONOUS_FULL = 2
numbers = itertools.count(1)


class State(TypedDict):
    goal: str
    vendors: list[str]
    results: Annotated[list[str], operator.add]


def ask(prompt, answer):
    """Stands for the model."""
    assert prompt
    return answer


def article():
    return f"Answer {next(numbers)}. {'Bees carry pollen. ' * 60}"[: ANSWER_CHARS - 1] + "."


def stages(job):
    """Gives the graph, its options, and a function that counts the steps of a finished run."""

    def stage(role):
        return lambda state: {"results": [ask("\n\n".join([role, state["goal"], *state["results"]]), article())]}

    graph = StateGraph(State).add_sequence([(name, stage(role)) for name, role in job["roles"].items()])
    graph.add_edge(START, next(iter(job["roles"])))
    return graph, {}, lambda state: len(state["results"])


def fan_out(job):
    listed = json.dumps({"vendors": [f"Vendor {index}" for index in range(job["items"])]})

    def pick(state):
        return json.loads(ask(f"{state['goal']}\n\nList the vendors.", listed))

    def quote(item):
        return {"results": [ask(f"Find the price at {item}.", f"{item} asks 12 euros, and ships in a week.")]}

    def report(state):
        assert len(state["results"]) == job["items"], "The join lacks some results."
        return {"results": [ask("\n\n".join([*state["results"], "Recommend one vendor."]), "Vendor 7 is the cheapest.")]}

    graph = StateGraph(State).add_node(pick).add_node(quote).add_node(report)
    graph.add_edge(START, "pick").add_edge("quote", "report")
    graph.add_conditional_edges("pick", lambda state: [Send("quote", item) for item in state["vendors"]], ["quote"])
    return graph, {"max_concurrency": job["parallel"]}, lambda state: len(state["results"]) + 1


def main(job, folder):
    builder, options, steps_of = {"stages": stages, "fan-out": fan_out}[job["kind"]](job)
    with SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as saver:
        graph = builder.compile(checkpointer=saver)

        def play_run():
            config = {**options, "configurable": {"thread_id": str(uuid.uuid4())}}
            return steps_of(graph.invoke({"goal": job.get("goal", "Build the shop")}, config, durability="sync"))

        def play_all():
            return sum(play_run() for _ in range(job["runs"]))

        play_all()
        (synchronous,) = saver.conn.execute("PRAGMA synchronous").fetchone()
        assert synchronous >= SYNCHRONOUS_FULL, "This Python's SQLite does not sync each commit, as Troupe does."
        wall, cpu = time.perf_counter(), time.process_time()
        steps = play_all()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(json.dumps({"steps": steps, "wall": wall * 1e6, "cpu": cpu * 1e6, "bare": BARE, "peak": megabytes("VmHWM")}))


main(json.loads(sys.argv[1]), Path(sys.argv[2]))
