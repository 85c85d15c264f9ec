"""A small labelled corpus of everyday talk, and tiny real encoders, for the papers' methods.

In a positive chat, one author keeps trying to sell a bicycle.
"""

import json
import random
import re

import pytest

from redshank import Message, Monitor
from redshank.corpora.labelled import labelled_chats
from redshank.evaluate.chat import evaluate_chat
from tests.chat.talk import EVERYDAY

PITCH = {
    "praise": ["this bicycle has wonderful brakes", "the bicycle has a wonderful saddle"],
    "price": ["you could buy the bicycle cheaply", "buy my bicycle and get a discount"],
}
SELLING = [text for texts in PITCH.values() for text in texts]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On a busy machine, tiny networks spend their time waiting for each other's threads."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module", autouse=True)
def few_trials():
    """Or comparing with the built-in model would take longer than training."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("redshank.train.chat.improving._MOST_TRIALS", 12)
        yield


def bicycle_chats(count, seed=0, prefix="c", length=(12, 18)):
    rng = random.Random(seed)
    messages = []
    for number in range(count):
        key, positive = f"{prefix}{number}", number % 3 == 0
        seller = rng.randrange(2)
        for line in range(rng.randint(*length)):
            sells = positive and line % 2 == seller
            labels = (rng.choice(list(PITCH)),) if sells and line % 6 > 1 else ()
            messages.append(
                Message(
                    key,
                    f"{key}-{line % 2}",
                    rng.choice(PITCH[labels[0]] if labels else EVERYDAY),
                    time=f"2024-03-01T{10 + number % 9}:{10 + line}:00",
                    conversation_label=int(positive),
                    author_label=int(sells),
                    line_labels=labels,
                )
            )
    return labelled_chats(messages)


def assert_learned(model, **least_for_lines):
    """On new chats: every conversation and author right, and line figures above those given."""
    found = evaluate_chat(bicycle_chats(12, 2, "t"), model).figures()
    assert found["conversations"]["f1"] == found["authors"]["f1"] == 1
    for name, least in least_for_lines.items():
        assert found["lines"][name] > least


def tiny_encoder(folder, family="bert", positions=96):
    """A folder such as `save_pretrained` writes, with a network of the real architecture."""
    import torch
    import transformers

    words = sorted(set(re.findall(r"\w+", " ".join([*EVERYDAY, *SELLING]))))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)})
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 32, "max_position_embeddings": positions}
    if family == "mobilebert":
        sizes |= {"embedding_size": 16, "intra_bottleneck_size": 16, "num_feedforward_networks": 2}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, vocab_size=len(tokens), **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def judgements(model, messages, restart_every=None):
    """With `restart_every`, one message at a time, through saved state with its keys sorted."""
    monitor = Monitor(model)
    if restart_every is None:
        return [step.judgement for step in monitor.steps(messages)]
    found = []
    for number, message in enumerate(messages):
        found += [step.judgement for step in monitor.steps([message])]
        if number % restart_every == 0:
            states = [monitor.export(key) for key in monitor.conversations]
            monitor = Monitor(model)
            for state in states:
                memory = json.loads(json.dumps(state["cache"]["memory"], sort_keys=True))
                monitor.restore(state | {"cache": state["cache"] | {"memory": memory}})
    return found
