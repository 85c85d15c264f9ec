import os
import random
from pathlib import Path

import pytest

from redshank.cluster.folder import WorkFolder
from redshank.cluster.run import plan
from redshank.errors import RedshankError
from tests.cluster.runs import work_folders


def folder(output="out.jsonl"):
    return WorkFolder(output and Path(output), None, print)


def test_two_runs_cannot_share_an_output():
    with folder() as first:
        with pytest.raises(RedshankError, match="Another run"), folder():
            pass
        assert first.scratch.is_dir()


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_a_folder_that_others_can_enter_is_refused():
    with folder() as first:
        pass
    first.path.mkdir()
    first.path.chmod(0o777)
    with pytest.raises(RedshankError, match="not yours alone"), folder():
        pass


@pytest.mark.parametrize("output", ["out.jsonl", None])
def test_the_next_run_removes_the_text_that_a_killed_one_left(output):
    killed = folder(output).__enter__()
    (killed.scratch / "0.raw").write_text("private")
    killed._lock.release()
    with folder(None) as running, folder(output):
        assert (killed.scratch.exists(), running.scratch.exists()) == (False, True)
    assert not work_folders()


@pytest.mark.parametrize("seed", range(20))
def test_a_plan_has_each_bucket_that_is_left_once(seed):
    rng = random.Random(seed)
    sizes = [rng.choice([0, 0, 1, 50, 10**7]) for _ in range(60)]
    done = [each for each in plan(sizes, [], rng.randint(1, 9)) if rng.random() < 0.5]
    buckets = sorted(at for each in done + plan(sizes, done, rng.randint(1, 9)) for at in each)
    assert len(buckets) == len(set(buckets))
    assert [at for at in buckets if sizes[at]] == [at for at, size in enumerate(sizes) if size]
