import random
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from redshank import Monitor
from redshank.chat.model import ChatModel, open_folder
from redshank.chat.signs.scorer import SCREEN
from redshank.models.folder import BUILT_IN
from redshank.models.runtime import Encoder
from tests.chat.talk import EVERYDAY, FIVE, said, spread
from training.signs.lines import written_lines

DEV = written_lines("dev")


@pytest.mark.parametrize("screen", [False, True])
def test_a_network_gives_a_text_the_same_bits_in_any_company(screen):
    folder, rng = open_folder(None), random.Random(0)
    one, three = Encoder(folder, 1), Encoder(folder, 3)
    if screen:
        one, three = (each.with_network(folder.read(SCREEN)) for each in (one, three))
    texts = [rng.choices(range(1000, 30000), k=rng.choice((1, 2, 7, 56))) for _ in range(70)]
    for ids, together in zip(texts, three.outputs_many(texts), strict=True):
        assert all(map(np.array_equal, one.outputs(ids), together))


def test_a_message_scores_the_same_alone_as_in_a_batch(chat_model):
    rng = random.Random(1)
    lines = [line.text for line in rng.sample(DEV, 60)]
    texts = lines + [" ".join(rng.sample(lines + list(EVERYDAY), 6)) for _ in range(8)]
    alone = [chat_model.scorer.score([text])[0] for text in texts]
    chat_model.scorer._kept.clear()
    assert chat_model.scorer.score(texts) == alone


def test_the_screen_keeps_signs_and_drops_small_talk(chat_model):
    scorer, full = chat_model.scorer, chat_model.scorer.unscreened()
    lines = [line.text for line in DEV if line.signs][::3]
    pairs = list(zip(scorer.score(lines), full.score(lines), strict=True))
    notable = [(own, due) for own, due in pairs if due.signs]
    assert len(notable) > 200
    assert sum(not own.signs for own, due in notable) <= len(notable) // 100
    assert sum(not scores.vectors for scores in scorer.score(EVERYDAY)) > len(EVERYDAY) / 2
    assert all(scores.vectors for scores in full.score(EVERYDAY))


@pytest.mark.parametrize("network", sorted(BUILT_IN.glob("*/*.onnx")), ids=lambda path: path.name)
def test_no_product_can_saturate_without_vnni(network):
    """AVX2 adds two products of a byte and a weight in 16 bits."""
    onnx = pytest.importorskip("onnx")
    graph = onnx.load(network).graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products = ("MatMulInteger", "MatMulIntegerToFloat", "QAttention")
    weights = [tensors[node.input[1]] for node in graph.node if node.op_type in products]
    assert weights
    for tensor in weights:
        assert 2 * 255 * np.abs(onnx.numpy_helper.to_array(tensor).astype(int)).max() < 2**15


def test_kept_readings_are_few_and_change_no_score(monkeypatch):
    monkeypatch.setattr("redshank.chat.signs.scorer._MOST_KEPT", 3)
    scorer = ChatModel.load(threads=1).scorer
    expected = scorer.score(FIVE)
    assert scorer.score(FIVE) == [scorer.score([text])[0] for text in FIVE] == expected
    assert 0 < len(scorer._kept) <= 3


def test_callers_that_share_the_threads_start_no_more(monkeypatch):
    encoder, both = Encoder(open_folder(None), 2), threading.Barrier(2, timeout=60)
    monkeypatch.setattr("redshank.models.runtime.ThreadPoolExecutor", None)

    def call(texts):
        with encoder.sharing():
            both.wait()
            found = encoder.run_many(texts)
            both.wait()
        return len(found)

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(call, [[[1000], [1000, 1001]]] * 2)) == [2, 2]
    assert not encoder._sharers


def test_ctrl_c_does_not_wait_for_the_other_threads_to_do_the_rest():
    encoder, pressed, calls = Encoder(open_folder(None), 2), threading.Event(), []
    session = encoder._session

    def run(*arguments):
        if threading.current_thread() is threading.main_thread():
            pressed.set()
            raise KeyboardInterrupt
        calls.append(pressed.wait())
        return session.run(*arguments)

    encoder._session = SimpleNamespace(run=run)
    with pytest.raises(KeyboardInterrupt):
        encoder.outputs_many([[1000] * 56] * 1_300)
    assert len(calls) < 50


@pytest.mark.parametrize("threads", [1, 2])
def test_reading_ahead_changes_no_step_and_loses_none_to_a_failing_input(monkeypatch, threads):
    monkeypatch.setattr("redshank.chat.batches.MOST_ITEMS", 4)
    messages = spread(said("a", FIVE), 3)[:18]
    expected = list(Monitor(ChatModel.load(threads=1)).steps(messages))

    def failing():
        yield from messages
        raise OSError

    monitor, steps = Monitor(ChatModel.load(threads=threads)), []
    with pytest.raises(OSError):
        steps.extend(monitor.steps(failing()))
    assert steps == expected
    assert any(step.new_alert for step in steps)
