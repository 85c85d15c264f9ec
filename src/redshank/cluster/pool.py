"""The workers, local or remote. All use of Dask is here."""

import logging
import queue
import re
import signal
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, Self

import dask
import distributed
from dask.system import CPU_COUNT

from redshank.errors import RedshankError

LOCAL = "local"
_LOOPBACK = "127.0.0.1"
# Given no address, or one of another kind, Dask would start a cluster or look for a public route.
_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>\d{1,5})")
_LAST_PORT = 65_535
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 1
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # Each of these would take time from the scan.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


@contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Dask cannot close a cluster that is half started, so the interrupt comes afterwards.

    Threads and processes started meanwhile inherit the block: the client is the one to end them.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # Starting it lifts the block.
    pressed = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if pressed:
        signal.raise_signal(signal.SIGINT)


class Pool:
    """Runs tasks, each of which Dask runs again if its worker is lost."""

    def __init__(
        self, address: str, workers: int | None, scratch: Path, say: Callable[[str], None]
    ) -> None:
        parts = _ADDRESS.fullmatch(address)
        if address != LOCAL and not (parts and int(parts["port"]) <= _LAST_PORT):
            raise RedshankError(
                f"{address!r} is not a scheduler's address. Give tcp://HOST:PORT, tls://HOST:PORT "
                "or local."
            )
        self._address, self._workers, self._scratch, self._say = address, workers, scratch, say
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._running: dict[Any, Any] = {}
        self._threads, self._counted_at = -1, 0.0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # Dask would log each failure with a traceback, beside the one line that we give.
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable(logging.ERROR)
            target = self._address
            if target == LOCAL:
                with _holding_ctrl_c():
                    target = self._start_local(stack)
            with self._explaining():
                self._client = stack.enter_context(self._connect(target))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def __len__(self) -> int:
        """The tasks whose results have not been taken."""
        return len(self._running)

    @property
    def threads(self) -> int:
        """At least 1. Workers may come and go."""
        if self._threads < 0 or time.monotonic() > self._counted_at + _LOOK_SECONDS:
            self._count_threads()
        return max(self._threads, 1)

    def submit(self, tag: Any, task: Callable[..., Any], *arguments: Any) -> None:
        with self._explaining():
            future = self._client.submit(task, *arguments, pure=False)
        self._running[future] = tag
        future.add_done_callback(self._finished.put)

    def take(self) -> list[tuple[Any, Any]]:
        """The tag and result of a finished task, or nothing after a short wait."""
        try:
            future = self._finished.get(timeout=_LOOK_SECONDS)
        except queue.Empty:
            self._count_threads()
            return []
        with self._explaining():
            result = future.result()
        future.release()
        return [(self._running.pop(future), result)]

    def _count_threads(self) -> None:
        with self._explaining():
            threads = sum(self._client.nthreads().values())
        if not threads and self._threads and self._address != LOCAL:
            self._say(f"waiting for a worker to join {self._address}.")
        self._threads, self._counted_at = threads, time.monotonic()

    def _connect(self, target: Any) -> Any:
        try:
            return distributed.Client(  # type: ignore[no-untyped-call]
                target, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (ssl.SSLError, FileNotFoundError, PermissionError, IsADirectoryError) as error:
            problem = f"A certificate or key cannot be read ({error.strerror})"
        except (TypeError, RuntimeError) as error:
            if "ssl_context" in str(error):
                problem = f"{self._address} needs a certificate"
            elif "encryption required" in str(error):
                problem = "Dask's settings allow only a tls:// address"
            else:
                raise
        raise RedshankError(
            f"{problem}. Name your files in DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
        )

    def _start_local(self, stack: ExitStack) -> Any:
        settings = {**_LOCAL_SETTINGS, "temporary-directory": str(self._scratch)}
        stack.enter_context(dask.config.set(settings))
        cluster = distributed.LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=self._workers or CPU_COUNT,
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            # Whoever can connect can run code, so other users of the machine must lack the key.
            security=True,
            dashboard_address=None,
            # The HTTP server starts even with no dashboard, by default on a fixed port.
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
        return stack.enter_context(cluster)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise RedshankError(
                "Workers keep dying on one task. Check their memory limit and their logs."
            ) from None
        except (CancelledError, OSError) as error:
            if getattr(error, "errno", None) and not isinstance(error, ConnectionError):
                raise  # A worker's own, such as a full disk.
            raise RedshankError(
                f"Cannot reach the scheduler at {self._address}. Check the address, that it is "
                "running, and for tls:// the certificates."
            ) from None
        except (ImportError, RuntimeError) as error:
            # The scheduler unpacks each task too, and wraps what goes wrong.
            if isinstance(error, RuntimeError) and "deserializ" not in str(error):
                raise
            raise RedshankError(
                "The cluster cannot run Redshank. Install the same version, with the dask extra, "
                "on the scheduler and on every worker."
            ) from None
