import pytest

from redshank import Monitor
from redshank.chat.model import ChatModel


@pytest.fixture(scope="session")
def chat_model():
    return ChatModel.load()


@pytest.fixture
def monitor(chat_model):
    return Monitor(chat_model)
