import pytest
from distributed import Client, LocalCluster


@pytest.fixture(scope="package")
def client(tmp_path_factory):
    """Of two worker processes on loopback, which commands reach as they would remote ones."""
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
            memory_limit=0,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def cluster(client):
    return "--cluster", client.cluster.scheduler_address


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    """Paths are relative, so no worker could open one by itself."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("redshank.cluster.blocks.FIRST_BLOCK_SIZE", 8_000)
    monkeypatch.setattr("redshank.cluster.blocks._FRAME_SIZE", 1_000)
