"""A tiny real model of each kind, trained from random weights, and what each one finds."""

import random
import re
import shutil
import string
from dataclasses import replace
from unittest.mock import patch

import torch
import transformers
from torch.nn.functional import binary_cross_entropy_with_logits

from redshank import Entity, Message
from redshank.chat.model import open_folder
from redshank.corpora.entities import LabelledText
from redshank.corpora.labelled import labelled_chats
from redshank.models.folder import write_model_folder
from redshank.train.chat import ChatOptions, train_chat
from redshank.train.chat.stream_encoder import LineNetwork
from redshank.train.entities import EntityOptions, train_entities
from redshank.train.export import export_int8, split_skip_norms
from redshank.train.fixed_scales import fix_scales
from tests.release import talk, visits
from tests.release.programs import redshank, write_lines

WIDTH, TOKENS = 32, 96


class Screen(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, input_ids):
        return self.network(input_ids)[0].amax(dim=1, keepdim=True) + 2


def make(out, scratch):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    chats = [*talk.WATCHED.values(), *talk.SOLD.values(), *talk.SERVED.values()]
    texts = sorted({said["text"] for halves in chats for half in halves for said in half})
    texts = sorted({*texts, *talk.SIGN.values(), *talk.LISTINGS})
    words = re.findall(r"\w+", " ".join(texts).lower())
    characters = string.ascii_lowercase + string.digits + ".,!?':-"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", *words, *characters]
    pieces = dict.fromkeys([*pieces, *(f"##{character}" for character in characters)])
    tokenizer = transformers.BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)})
    shape = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "max_position_embeddings": TOKENS}
    shape |= {"num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": len(pieces)}
    encoder = transformers.BertModel(transformers.BertConfig(**shape))
    encoder.embeddings.word_embeddings.weight.data *= 20
    for part in (encoder, tokenizer):
        part.save_pretrained(scratch / "encoder")

    sign_model(scratch / "signs", encoder, tokenizer, texts)
    ordinary = {f"c{at}": (talk.chatter("a", "b", 6 + at), []) for at in range(60)}
    write_lines(scratch / "week.jsonl", talk.halves(ordinary)[0])
    budget = ["--false-alarms", "5%", "--model", scratch / "signs"]
    redshank("calibrate", scratch / "week.jsonl", *budget, "--out", out / "signs")
    chat_models(out, scratch)
    taggers(out, scratch)
    redshank("export", out / "signs", "--out", scratch / "device")
    shutil.make_archive(out / "device", "xztar", scratch / "device")
    found = {name: visits.scanned(out / name, scratch) for name in ("signs", *visits.TRAINED)}
    return found | {name: visits.tagged(out / name) for name in visits.TAGGERS}


def sign_model(path, encoder, tokenizer, texts):
    """It has these few sentences by heart, so that none of its marks is doubtful."""
    built_in = open_folder(None)
    marks = {text: [sign] for sign, text in talk.SIGN.items()}
    marks[talk.EXPOSURE] = ["threat", "exposure"]
    targets = torch.tensor([[x in marks.get(t, ()) for x in built_in.labels] for t in texts])
    network = LineNetwork(encoder, WIDTH, len(built_in.labels))
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(600):
        optimiser.zero_grad()
        logits, _ = network(batch["input_ids"], batch["attention_mask"])
        binary_cross_entropy_with_logits(logits, targets.float()).backward()
        optimiser.step()
    sample = tokenizer(texts)["input_ids"]
    files = {
        name: fix_scales(split_skip_norms(export_int8(part, TOKENS)), sample)
        for name, part in (("model.onnx", network), ("screen.onnx", Screen(network)))
    }
    files["tokenizer.json"] = tokenizer.backend_tokenizer.to_str().encode()
    files["MODEL_CARD.md"] = b"# A tiny sign model\n\nIt knows only the sentences of the tests.\n"
    about = {"labels": built_in.labels, "settings": built_in.settings, "provenance": {}}
    write_model_folder(path, files, kind="signs", name="tiny-signs", **about)


def bicycle_chats(count, seed, **blank):
    rng, messages = random.Random(seed), []
    for number in range(count):
        key, positive, seller = f"c{seed}-{number}", number % 3 == 0, rng.randrange(2)
        # Either label alone is innocent, so that an alert rests on the model's memory.
        kinds = list(talk.PITCH) if positive else [rng.choice(list(talk.PITCH))]
        for at in range(rng.randint(8, 14)):
            sells = positive and at % 2 == seller
            pitches = at % 2 == seller and number % 6 != 1 and at < 12
            labels = (kinds[at // 4 % len(kinds)],) if pitches else ()
            text = rng.choice(talk.PITCH[labels[0]] if labels else talk.EVERYDAY)
            message = Message(key, f"{key}-{at % 2}", text, line_labels=labels)
            message = replace(message, conversation_label=int(positive), author_label=int(sells))
            messages.append(replace(message, **blank))
    return labelled_chats(messages)


def chat_models(out, scratch):
    tuning = {"encoder": str(scratch / "encoder"), "epochs": 8, "learning_rate": 0.01}
    options = {
        "stream": ChatOptions(epochs=12, without=("tuning",)),
        "stream-tuned": ChatOptions(**tuning),
        "lines-only": ChatOptions(epochs=3, without=("tuning",)),
        "window": ChatOptions(method="window", window=8, skepticism=2, **tuning),
        "cnn": ChatOptions(method="cnn"),
    }
    # A stream model carries a copy of the built-in sign model. Here it carries the tiny one.
    with patch("redshank.train.chat.stream.BUILT_IN", scratch):
        for name in visits.TRAINED:
            blank = {"conversation_label": None, "author_label": None} if "only" in name else {}
            train, dev = bicycle_chats(240, 0, **blank), bicycle_chats(30, 1, **blank)
            train_chat(train, dev, out / name, options[name], print)


def listings(count, seed):
    rng, words = random.Random(seed), "ask for the blue sofa or call can bring it on monday".split()
    for number in range(count):
        parts = [(word, None) for word in rng.choices(words, k=rng.randint(3, 8))]
        parts += [(rng.choice(["Ana", "Bruno"]), "Name")]
        parts += [(f"202-555-01{rng.randrange(100):02}", "Phone")]
        rng.shuffle(parts)
        text, entities = "", []
        for part, label in parts:
            if label:
                entities.append(Entity(len(text), len(text) + len(part), label, None, 1.0))
            text += f"{part} "
        yield LabelledText(f"{seed}-{number}", text.strip(), tuple(entities))


def taggers(out, scratch):
    """Each of the three forms, by letting the steps before it fail."""
    options = EntityOptions(encoder=str(scratch / "encoder"), epochs=5, learning_rate=0.01)
    train, dev = list(listings(200, 0)), list(listings(20, 1))
    for name, failing in zip(visits.TAGGERS, ("note_shared", "quantise", "export"), strict=True):
        with patch(f"redshank.train.entities.run.{failing}", return_value=None):
            folder = train_entities(train, dev, out / name, options, print)
        assert name == f"tagger-{folder.settings['runtime']}"
