"""What the commands that can run on a cluster share: the options, and the start of a run."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from redshank.cli.common import notice
from redshank.extras import require_extra

if TYPE_CHECKING:
    from redshank.cluster.jobs import ClusterJob
    from redshank.cluster.run import ClusterRun

_BAR_STEPS = 10**9


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: int | None
    work_dir: Path | None

    @contextmanager
    def running(self, job: "ClusterJob", output: Path | None) -> Iterator["ClusterRun"]:
        """Start a run. Write `output` inside the block: until that ends, finished work is kept."""
        require_extra("dask")
        from redshank.cluster.folder import WorkFolder
        from redshank.cluster.pool import Pool
        from redshank.cluster.run import ClusterRun

        with ExitStack() as stack:
            folder = stack.enter_context(WorkFolder(output, self.work_dir, _note))
            pool = stack.enter_context(Pool(self.address, self.workers, folder.scratch, _note))
            yield ClusterRun(job, folder, pool, _bar)


def cluster_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --cluster and its options. The command gets `cluster`, which is None without it."""

    @click.option(
        "--cluster",
        "address",
        metavar="ADDRESS|local",
        help="Run on a Dask scheduler's workers, or on processes of this machine.",
    )
    @click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Processes for --cluster local.  [default: one for each core]",
    )
    @click.option(
        "--work-dir",
        type=click.Path(path_type=Path, exists=True, file_okay=False),
        metavar="DIR",
        help="A folder that the workers share.  [default: --output's, or the temporary one]",
    )
    @functools.wraps(command)
    def with_options(
        *args: Any, address: str | None, workers: int | None, work_dir: Path | None, **others: Any
    ) -> Any:
        if workers and address != "local":
            raise click.UsageError("--workers goes with --cluster local.")
        if work_dir and address is None:
            raise click.UsageError("--work-dir goes with --cluster.")
        cluster = None if address is None else Cluster(address, workers, work_dir)
        return command(*args, cluster=cluster, **others)

    return with_options


def _note(text: str) -> None:
    notice(f"note: {text}")


@contextmanager
def _bar() -> Iterator[Callable[[float], Any]]:
    from tqdm import tqdm

    shape = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=_BAR_STEPS, bar_format=shape, delay=2, leave=False, disable=None) as bar:
        yield lambda share: bar.update(int(share * _BAR_STEPS))
