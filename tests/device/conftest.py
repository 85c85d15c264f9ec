import pytest

from redshank.device.export import export_model
from tests.device.client_reader import Reader


@pytest.fixture(scope="package")
def exported(tmp_path_factory):
    return export_model(None, tmp_path_factory.mktemp("device") / "signs").path


@pytest.fixture(scope="package")
def reader(exported):
    return Reader(exported)
