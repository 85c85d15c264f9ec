"""Section 8's `passes` and `score`."""

from types import SimpleNamespace


def person():
    return SimpleNamespace(held={}, held_passed={}, sent=0, minor=False, adult=False)


def counted(reader, signs):
    weights, least = reader.settings["policy"]["weights"], reader.N.counts_as_a_sign
    return {sign for sign, mark in signs.items() if mark >= least and weights[sign]}


def passes(reader, signs, author, other, kept=()):
    policy, different = reader.settings["policy"], counted(reader, signs)
    everyday = policy["everyday"]
    least = (everyday if everyday and different <= set(everyday["signs"]) else policy)["min_signs"]
    is_heavy = score(reader, signs, author, other, kept) >= reader.settings.get(
        "signs_threshold", policy["threshold"]
    )
    return is_heavy and len(different) >= least


def score(reader, signs, author, other, kept=()):
    policy = reader.settings["policy"]
    part = {
        sign: policy["weights"][sign] * mark ** policy["steepness"] for sign, mark in signs.items()
    }
    if (E := policy["everyday"]) and not (author.adult and other.minor):
        both = {*E["signs"], *E["unless_grave"]}
        fading = both if counted(reader, signs) <= both else set(E["signs"])
        for sign in (part.keys() & fading) - set(kept):
            part[sign] *= E["halfway"] / (E["halfway"] + author.sent)
            if other.held.get(sign, 0) >= reader.N.clear:
                part[sign] *= 1 - E["mutual"]
        for sign in sorted(part.keys() & E["together"], key=part.get)[:-1]:
            part[sign] *= 1 - E["overlap"]
    return sum(part.values())
