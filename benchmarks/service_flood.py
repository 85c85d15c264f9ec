"""How late an urgent alert is while another conversation floods, against a quiet service.

An alert is timed from the start of its request, through any 429, until it is in `/v1/alerts` and
its webhook has arrived. Each kind of flood gets a new server, which is first timed while quiet.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import httpx

from benchmarks.service_rig import Postgres, Server, make_keys, postgres_programs, receiver

_THREAT = "do it or i will send your pictures to all your friends"
_WORDS = """did you see the match last night we are going to play another round after dinner my dog
ate his homework again how was school today that level is so hard what time does it start""".split()
_GIVE_UP_SECONDS = 20
_PARALLEL_SENDERS = 4

Line = dict[str, str]


def talk(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(_WORDS, k=words))


def lines(rng: random.Random, number: int, words: int) -> list[Line]:
    return [
        {
            "conversation": "flood",
            "id": str(rng.random()),
            "author": "ab"[n % 2],
            "text": talk(rng, words)[:1_000_000],
        }
        for n in range(number)
    ]


def alerted(rng: random.Random) -> list[Line]:
    """A lobby in which one new author after another alerts."""
    return [
        line | {"author": f"u{rng.random()}", "text": _THREAT} if n % 10 == 0 else line
        for n, line in enumerate(lines(rng, 1_000, 8))
    ]


FLOODS: dict[str, Callable[[random.Random], list[Line]]] = {
    "short": lambda rng: lines(rng, 10_000, 8),
    "parallel": lambda rng: lines(rng, 10_000, 8),
    "medium": lambda rng: lines(rng, 500, 400),
    "long": lambda rng: lines(rng, 3, 220_000),
    "unbroken": lambda rng: [line | {"text": "z" * 1_000_000} for line in lines(rng, 3, 0)],
    "full": lambda rng: lines(rng, 1_000, 8),
    "alerted": alerted,
    "import": lambda rng: [
        line | {"conversation": f"old{n // 200}"} for n, line in enumerate(lines(rng, 100_000, 8))
    ],
}


class Trial:
    def __init__(self, db: str, stack: ExitStack, options: list[str]) -> None:
        self.db, self._keys = db, make_keys(db)
        self._heard: set[str] = set()
        self._numbers, self._cursor = count(), ""
        url = stack.enter_context(receiver(self._hear))
        server = Server(db, ["--webhook", url, *options], REDSHANK_WEBHOOK_SECRET="A" * 32)
        self._server = stack.enter_context(closing(server))
        server.wait()

    def post(self, body: str) -> bool:
        headers = self._keys["ingest"] | {"Content-Type": "application/json"}
        answer = self._server.client.post("/v1/messages", content=body, headers=headers)
        return answer.status_code != 429 and bool(answer.raise_for_status())

    def delays(self, seconds: float) -> list[float]:
        found, end = [], time.perf_counter() + seconds
        while time.perf_counter() < end:
            found.append(self._probe())
            time.sleep(0.13)
        return found

    def wait_for_work(self) -> None:
        while not self._server.client.get("/v1/status", headers=self._keys["admin"]).json()[
            "pending"
        ]:
            time.sleep(0.05)

    def stop(self) -> None:
        self._server.kill()

    def _probe(self) -> float:
        key, start = f"probe{next(self._numbers)}", time.perf_counter()
        body = json.dumps({"messages": [{"conversation": key, "author": key, "text": _THREAT}]})
        for done in (
            lambda: self.post(body),
            lambda: self._listed(key),
            lambda: key in self._heard,
        ):
            while not done() and time.perf_counter() - start < _GIVE_UP_SECONDS:
                time.sleep(0.02)
        return time.perf_counter() - start

    def _listed(self, key: str) -> bool:
        alerts = self._server.alerts(self._keys["reviewer"], self._cursor)
        self._cursor = str(alerts[-1]["id"]) if alerts else self._cursor
        return any(alert["conversation"] == key for alert in alerts)

    def _hear(self, _: str, __: Any, body: bytes) -> int:
        self._heard.add(json.loads(body)["data"]["conversation"])
        return 204


@contextmanager
def flooding(trial: Trial, kind: str, folder: str) -> Iterator[None]:
    """Sends batch after batch, with only a short pause after a 429."""
    rng = random.Random(0)
    if kind == "import":
        file = Path(folder, "old.jsonl")
        file.write_text("\n".join(map(json.dumps, FLOODS[kind](rng))))
        command = [sys.executable, "-m", "redshank", "import", "--db", trial.db, str(file)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                yield
            finally:
                process.kill()
        return
    body, numbers = json.dumps({"messages": FLOODS[kind](rng)}), count()
    over = threading.Event()

    def flood() -> None:
        with suppress(httpx.TransportError):
            while not over.is_set():
                # Making a whole new batch would take the cores from the server.
                if not trial.post(body.replace('"id": "', f'"id": "{next(numbers)}-')):
                    over.wait(0.2)

    senders = _PARALLEL_SENDERS if kind == "parallel" else 1
    threads = [threading.Thread(target=flood) for _ in range(senders)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        trial.stop()
        for thread in threads:
            thread.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true", help="in place of SQLite")
    parser.add_argument("--only", nargs="+", choices=FLOODS, default=list(FLOODS))
    parser.add_argument("--seconds", type=float, default=8, help="of each flood")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    print("Flood     quiet   median  longest  ratio of medians  alerts")
    for kind in arguments.only:
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            db = f"{folder}/flood.db"
            if arguments.postgres:
                if (programs := postgres_programs()) is None:
                    parser.error("--postgres needs PostgreSQL's initdb")
                db = stack.enter_context(Postgres.running(programs)).new_database()
            options = ["--max-backlog", "2000"] if kind == "full" else []
            options += ["--model", arguments.model] if arguments.model else []
            trial = Trial(db, stack, options)
            quiet = statistics.median(trial.delays(1.5))
            with flooding(trial, kind, folder):
                trial.wait_for_work()
                delays = trial.delays(arguments.seconds)
        median = statistics.median(delays)
        print(
            f"{kind:8}{quiet:5.2f} s {median:6.2f} s {max(delays):6.2f} s"
            f"{median / quiet:18.1f}{len(delays):8}",
            flush=True,
        )


if __name__ == "__main__":
    main()
