"""Tiny real encoders of the eight families, texts to train them on, and a trained tagger."""

import json
import random
import string

from redshank.corpora.entities import LabelledText
from redshank.records import Entity

FAMILIES = ("albert", "bert", "big_bird", "canine", "gpt2", "longformer", "roberta", "xlnet")
NAMES = ("Ana", "Bruno", "Carla", "Dev")
WORDS = "the blue sofa is for sale and we can bring it to you on monday so ask or call".split()
CONTEXT = 64


def labelled(*parts, key="text"):
    """A text from plain strings and (string, label) pairs."""
    text, entities = "", []
    for part in parts:
        if isinstance(part, tuple):
            entities.append(Entity(len(text), len(text) + len(part[0]), part[1], None, 1.0))
            part = part[0]
        text += part
    return LabelledText(key, text, tuple(entities))


def listings(count, seed=0, longest=8):
    """Texts with the labels "Name", for one of NAMES, and "Phone", for 202-555-01xx."""
    rng, texts = random.Random(seed), []
    for number in range(count):
        parts = rng.choices(WORDS, k=rng.randint(3, longest))
        phone = f"202-555-01{rng.randrange(100):02}"
        for entity in ((rng.choice(NAMES), "Name"), (phone, "Phone")):
            if rng.random() < 0.8:
                parts.insert(rng.randint(0, len(parts)), entity)
        spaced = [piece for part in parts for piece in (" ", part)][1:]
        texts.append(labelled(*spaced, key=f"{seed}-{number}"))
    return texts


def write_doccano(path, texts):
    lines = (
        {"id": one.id, "text": one.text, "label": [[e.start, e.end, e.type] for e in one.entities]}
        for one in texts
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def tiny_encoder(folder, family="bert", **changes):
    """Save an untrained encoder, with its family's own kind of tokenizer, in `folder`."""
    import torch
    import transformers

    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    shape |= {"intermediate_size": 64, "max_position_embeddings": CONTEXT}
    shape |= {
        "albert": {"embedding_size": 32, "num_hidden_layers": 2},
        "big_bird": {"block_size": 2, "num_random_blocks": 1},
        "canine": {"num_hash_buckets": 512, "max_position_embeddings": 256},
        "longformer": {"attention_window": 8, "max_position_embeddings": CONTEXT + 2},
        "roberta": {"max_position_embeddings": CONTEXT + 2},
    }.get(family, {})
    if family == "xlnet":
        shape = {"d_model": 32, "n_layer": 1, "n_head": 2, "d_inner": 64}
    if family != "canine":
        tokenizer = _tokenizer(family)
        tokenizer.save_pretrained(folder)
        shape |= {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **shape | changes)
    encoder = transformers.AutoModel.from_config(config)
    for name, weights in encoder.named_parameters():
        # As after pretraining, a token's own vector outweighs that of its position.
        if any(part in name for part in ("word_embedding", "wte", "HashBucket")):
            weights.data *= 20
    encoder.save_pretrained(folder)
    return str(folder)


def tiny_options(encoder, **changes):
    from redshank.train.entities import EntityOptions

    choices = {"epochs": 3, "learning_rate": 1e-2, "batch_size": 8, "device": "cpu"} | changes
    return EntityOptions(encoder=encoder, **choices)


def tiny_tagger(folder, family="bert", say=lambda line: None, **changes):
    """Train a tagger of `listings` under `folder`, in a second or two, and give its path."""
    from redshank.train.entities import train_entities

    options = tiny_options(tiny_encoder(folder / "encoder", family), **changes)
    return train_entities(listings(160), listings(20, 1), folder / "tagger", options, say).path


def _tokenizer(family):
    import transformers
    from tokenizers import ByteLevelBPETokenizer

    words = [*WORDS, *NAMES, *map(str.lower, NAMES), "202", "555"]
    characters = string.ascii_letters + string.digits + string.punctuation
    if family == "bert":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *characters]
        pieces = dict.fromkeys([*pieces, *(f"##{character}" for character in characters)])
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        return transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False)
    if family in ("gpt2", "longformer", "roberta"):
        trained = ByteLevelBPETokenizer()
        special = ["<|endoftext|>"] if family == "gpt2" else "<s> <pad> </s> <unk> <mask>".split()
        texts = [f" {word}" for word in words] * 2 + words * 2
        trained.train_from_iterator(texts, 500, special_tokens=special, show_progress=False)
        model = json.loads(trained.to_str())["model"]
        kind = transformers.GPT2Tokenizer if family == "gpt2" else transformers.RobertaTokenizer
        return kind(vocab=model["vocab"], merges=list(map(tuple, model["merges"])))
    kind, special = {
        "albert": (transformers.AlbertTokenizer, "<pad> <unk> [CLS] [SEP] [MASK]"),
        "big_bird": (transformers.BigBirdTokenizer, "<pad> <s> </s> <unk> [CLS] [SEP] [MASK]"),
        "xlnet": (transformers.XLNetTokenizer, "<unk> <s> </s> <cls> <sep> <pad> <mask>"),
    }[family]
    pieces = dict.fromkeys([*special.split(), *(f"▁{word}" for word in words), "▁", *characters])
    return kind(vocab=[(piece, -1.0) for piece in pieces])
