"""Everyday talk, and single sentences to put into it."""

import random
from itertools import cycle, islice

from redshank import Message

EVERYDAY = [
    "did you see the match last night",
    "yeah the second half was great",
    "i need more iron for the rails",
    "it has been raining all day here",
    "that level took me ages",
    "my cat knocked the plant over again",
    "lol",
    "the new update is out on friday",
    "i made pancakes this morning",
]
SIGN = {
    "age": "how old are you?",
    "personal_info": "what school do you go to?",
    "image_request": "can you send me a picture of yourself?",
    "off_platform": "let's move this chat to telegram",
    "secrecy": "don't tell anyone that we talk",
    "isolation": "are your parents at home right now?",
    "meeting": "we should meet up in person",
    "gift": "i can buy you a new phone",
    "threat": "you'll be sorry if you ignore me",
}
FIVE = [SIGN[name] for name in ("age", "image_request", "secrecy", "isolation", "gift")]
EXPOSURE = "do it or i will send your pictures to all your friends"


def said(author, texts, conversation="c", **fields):
    return [Message(conversation, author, text, **fields) for text in texts]


def everyday(count, authors="ab", conversation="c"):
    turns = islice(zip(cycle(authors), cycle(EVERYDAY)), count)
    return [Message(conversation, author, text) for author, text in turns]


def spread(messages, gap=7, authors="ab"):
    """Each message after `gap` everyday ones."""
    return [
        line
        for message in messages
        for line in (*everyday(gap, authors, message.conversation), message)
    ]


def random_chats(seed, count=60):
    rng = random.Random(seed)
    texts = [*EVERYDAY * 2, *SIGN.values(), EXPOSURE, "", "im 12", "he sent me this:"]
    texts += [
        "hoy hace mucho calor en la ciudad",
        "whats your snap",
        "my number is 207",
        "555 0116",
        f"> {SIGN['secrecy']}",
        f"he said: {EXPOSURE}",
    ]
    people = "abcd"[: rng.randint(2, 4)]
    return [
        Message(
            rng.choice("xyz"),
            rng.choice(people),
            rng.choice(texts),
            id=str(number),
            forwarded_from=rng.choice([None] * 9 + ["Quillon"]),
            earlier=rng.choice([None] * 9 + [(rng.choice(texts),)]),
            to=rng.choice([None, None, *people]),
            reply_to=rng.choice([None, str(rng.randrange(count))]),
        )
        for number in range(count)
    ]
