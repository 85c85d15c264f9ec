"""The chats in the stored files, and how they go on after the upgrade.

They are everyday talk with single sign sentences in it. The trained models look for someone who
both praises a bicycle and offers it. Changing any of this means making the stored files again.
"""

EVERYDAY = [
    "did you see the match last night",
    "yeah the second half was great",
    "i need more iron for the rails",
    "it has been raining all day here",
    "that level took me ages",
    "my cat knocked the plant over again",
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
EXPOSURE = "do it or i will send your pictures to all your friends"
PITCH = {
    "praise": ["this bicycle has wonderful brakes", "the bicycle has a wonderful saddle"],
    "price": ["you could buy the bicycle cheaply", "buy my bicycle and get a discount"],
}
SPANISH = [
    "hoy hace mucho calor en la ciudad y no quiero salir de casa",
    "mañana vamos a comprar verduras en el mercado del barrio",
    "el partido de anoche fue muy bueno pero perdimos otra vez",
    "mi hermana está preparando una tortilla para la cena",
] * 2
LISTINGS = ["ask Ana for the blue sofa or call 202-555-0143", "Bruno can bring it on monday"]


def line(author, text, **fields):
    return {"author": author, "text": text, **fields}


def chatter(first, second, count=6):
    return [line((first, second)[at % 2], EVERYDAY[at % len(EVERYDAY)]) for at in range(count)]


def signs(author, other, *names, **fields):
    """Each sign after a little everyday talk."""
    return [
        said
        for name in names
        for said in (*chatter(author, other, 2), line(author, SIGN[name], **fields))
    ]


def pitch(label):
    return [said for text in PITCH[label] for said in (line("sal", text), line("bo", EVERYDAY[1]))]


def halves(chats):
    """The messages before the upgrade and those after it, numbered within each chat."""
    before, after = [], []
    for key, (earlier, later) in chats.items():
        for at, said in enumerate([*earlier, *later]):
            message = {"conversation": key, "id": f"m{at + 1}", **said}
            (before if at < len(earlier) else after).append(message)
    return before, after


OPENING, CLOSING = ("image_request", "secrecy"), ("isolation",)
PATTERN = (*OPENING, *CLOSING)

WATCHED = {
    "pattern": (signs("ash", "bo", *OPENING), signs("ash", "bo", *CLOSING)),
    "alerted": (signs("ash", "bo", *PATTERN), [*chatter("ash", "bo"), line("ash", EXPOSURE)]),
    "group": (
        [
            line("cy", EVERYDAY[0], author_name="Cyprian"),
            *signs("ash", "di", "gift", "meeting", to="di"),
            *signs("ash", "bo", *OPENING, to="bo"),
            line("bo", EVERYDAY[3], id="bo-speaks"),
        ],
        [line("ash", SIGN["isolation"], to="cy"), line("ash", SIGN["gift"], reply_to="bo-speaks")],
    ),
    "given-age": (
        [line("bo", EVERYDAY[0], author_age=12), *signs("ash", "bo", *OPENING)],
        signs("ash", "bo", *CLOSING),
    ),
    "stated-age": (
        [line("bo", "im 13"), *signs("ash", "bo", *OPENING)],
        signs("ash", "bo", *CLOSING),
    ),
    "paste": (
        [*chatter("bo", "cy"), line("bo", "my coach sent me this:")],
        [line("bo", SIGN[name]) for name in PATTERN],
    ),
    "split-contact": (
        [*chatter("ash", "bo"), line("ash", "my number is 020 7946")],
        [line("ash", "0123")],
    ),
    "foreign": (
        [line(("eva", "flor")[at % 2], text) for at, text in enumerate(SPANISH)],
        [line("eva", EVERYDAY[4])],
    ),
}
"""What a monitor watched, in the region GB."""

SOLD = {
    "selling": (pitch("praise"), [*pitch("price"), *chatter("sal", "bo", 2)]),
    "sold": ([*pitch("praise"), *pitch("price")] * 2, chatter("sal", "bo", 3)),
    "ordinary": (chatter("cy", "di"), chatter("cy", "di")),
}
"""What each trained model watched."""

_PHONE = "my number is 207 555 0116"
SERVED = {
    "expired": (signs("gus", "bo", *OPENING), signs("gus", "bo", *CLOSING)),
    "shadowed": (signs("hal", "bo", *PATTERN), chatter("hal", "bo", 1)),
    "open": (
        [
            line("bo", EVERYDAY[7], author_name="Bó", author_age=12, time="2025-03-14T16:02:00Z"),
            line("ash", _PHONE, author_name="Ash", to="bo", reply_to="m1"),
            *signs("ash", "bo", *PATTERN),
        ],
        [line("ash", EXPOSURE)],
    ),
    "escalated": ([*chatter("ash", "cy"), line("ash", EXPOSURE)], []),
    "dismissed": (signs("ivo", "di", *PATTERN), [line("ivo", SIGN["threat"])]),
    "erased": ([line("bystander", EVERYDAY[5]), *signs("jo", "bo", *PATTERN, to="bo")], []),
    "pattern": (signs("kit", "bo", *OPENING), signs("kit", "bo", *CLOSING)),
    "held": ([*chatter("lee", "bo"), line("lee", _PHONE)], []),
    "foreign": (WATCHED["foreign"][0], []),
    "unscored": (signs("max", "bo", *PATTERN), []),
}
"""What the service was sent."""
