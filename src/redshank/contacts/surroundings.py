"""What the words around a string of digits say that it is."""

from typing import NamedTuple

from redshank.contacts.patterns import pattern

_REACH = 64
_PHONE_CUE = pattern(
    r"(?<![a-z])(?:c[a4]ll(?:s|ing|me)?(?! (?:it|of|that|out)\b)|t[e3]?xt(?:s|ing|me)?|"
    r"(?:tele|cell)?ph[o0]ne|fone|tel|tlf"
    r"|ph|cell|mob(?:ile)?|ring|dial|sms|fax|hmu|whats ?app?|wa\.me|wapp|viber|imessage|facetime"
    r"|voicemail|landline|(?:hot|help) ?line|rsvp|contact|reach(?:ed)?|digits|area code"
    r"|(?:message|msg|buzz|ping|bell|hit|holler at|get|catch|add|signal|telegram) (?:me|us)"
    r"|(?:my|his|her|our|ur|your|new|work|home|mi|mon|meine?|mio|meu|mijn) "
    r"(?:new |real |other )?(?:number|num|numba|numero|nummer|no\b|#)|telegram|zelle|signal(?=:)"
    r"|llam[ae]\w*|telefon\w*|celular|movil|appel\w*|portable|chiam\w+|cellulare|ruf|anruf\w*"
    r"|handy(?=:|nummer)|lig(?:ue|a|ar)|bel|zadzwon|тел\w*|звони\w*)(?![a-z])"
    r"|[☎📞📱📲☏✆]|电话|電話|手机"
)
_LABELS = (
    r"order|invoice|serial|s/n|sn|confirmation|tracking|ref|reference|receipt|account|acct|routing"
    r"|card|iban|isbn|issn|upc|ean|barcode|sku|asin|(?<!st )(?<!xt )(?<!nd )part"
    r"|p/n|model|item|vin|imei|policy|claim|case"
    r"|ticket|licen[cs]e|plate"
    r"|permit|passport|ssn|npi|ein|nhs|patent|registration|member(?:ship)?"
    r"|transaction|txn|shipment|parcel|package|batch|lot|docket|id|uid|uuid|pid|(?<!area )code|pin"
    r"|otp|passcode|password|key|seed|hash|checksum|crc|error|bug|build|version|ver|firmware"
    r"|kernel|port|ip|timestamp|epoch|inode|offset|score|highscore|record|xp|balance|total"
    r"|population|coords?|coordinates|lat|size|combo|combination|pi|meeting id|waybill|po|rma"
    r"|(?:booking|reservation)(?!:| \d)"
    r"|voucher|coupon|catalog(?:ue)?|zip|count|counter|odometer|reading"
)
# A label speaks for the digits only when little but "number", "is" or a colon lies between.
_LABELLED = pattern(
    rf"(?<![a-z])(?<!\bto )(?<!\bfor )(?:{_LABELS})(?P<joint>(?:'s|[\s:=#.(\"']|(?<![a-z])"
    r"(?:number|num|no|nr|id|code|is|was|reads|says|of|now|ends|ending|are|shows)(?![a-z])){0,8})$"
)
_LABELLED_AFTER = pattern(rf" (?:is|was) (?:the|my|your|our|its) (?:\w+ )?(?:{_LABELS})\b")
_OTHER_NUMBERS = pattern(
    r"(?<![a-z])(?:scor(?:es?|ed|ing)|lott(?:o|ery)|powerball|bingo|winning|rolled|rolls|dice|reps"
    r"|stats|ratings|quotes|bids|dimensions|measure(?:s|ments)|readings|temps|laps|splits|innings"
    r"|quarters|coord(?:inate)?s|sequence|primes|fibonacci|count(?:ing|down)?|sudoku|binary|seed"
    r"|chapters|ports|rgb|tracking|serial|invoice|isbn|barcode|usps"
    r"|fedex|dhl|checksum|bytes|sectors|blocks|timestamp|ip|version|damage|dps|leaderboard|jackpot"
    r"|confirmation|order (?:number|no|id)|population|decimals?)(?![a-z])"
    r"|\b(?:sizes|prices|times|pages|rooms|routes|buses|seats|weights|grades|answers)"
    r"(?: are| were| was| is| at)?:? \Z"
)
UNIT = pattern(
    r" ?(?:[%°€£¢]|\$(?!\w)|(?:[ap]\.?m|[kmgt]i?b|bytes?|bits?|[kmg]?hz|[cmk]m|kg|lbs?|oz|ft|feet"
    r"|inch(?:es)?|sq|miles?|mph|rpm|ms|secs?|seconds|mins?|minutes|hrs?|hours?|days?|weeks?"
    r"|months?|y(?:ea)?rs?|bucks|dollars|quid|pounds|euros?|usd|eur|gbp|obo|ono|firm|each|points"
    r"|pts|xp|hp|gold|coins|views|likes|followers|people|times|units|steps|votes|bed(?:room)?s?"
    r"|baths?|o'?clock|damage|dmg|sectors|blocks|packets|cal(?:ories)?|px|watts?|kills)(?![a-z]))"
)
MEASURE = pattern(r" ?(?:[cm]m|kg|lbs|[kmg]b|bytes|px|[km]hz|rpm|inches)\b")
CURRENCY = pattern(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp) ?)$")
_IN_ADDRESS = pattern(r"(?:://|www\.|[a-z]\.[a-z]{2,4}/|(?<![^\s])/[a-z]+/)\S*$")
_DIALLING_ADDRESS = pattern(r"(?:wa\.me/|phone=|t\.me/|signal\.me/#p/|tel://)(?:\+|%2b)?$")
_IN_CODE = pattern(r"(?:[a-z][_=]|0x|\w[#*]|[a-z]\d+[a-z]*-|\d[a-z]+\d*-)$")
SCRAMBLED = pattern(r"\b(?:backwards?|reversed?|right to left|(?:add|subtract) \w+ (?:to|from) e)")
_SENTENCE_END = pattern(r"[.!?]\s")


class Surroundings(NamedTuple):
    """`cued`: a word for phoning is near. `labelled`: the digits are named as something else.

    `numeric`: the sentence is about other numbers. `scrambled`: the reader is told to rework them.
    """

    cued: bool
    labelled: bool
    numeric: bool
    scrambled: bool


def has_phone_cue(lower: str) -> bool:
    return _PHONE_CUE.search(lower) is not None


def survey(lower: str, start: int, end: int) -> Surroundings:
    before, after = lower[max(0, start - _REACH) : start], lower[end : end + _REACH // 2]
    cues = list(_PHONE_CUE.finditer(before))
    cue_end = cues[-1].end() if cues else -1
    label = _LABELLED.search(before.rstrip("+("))
    # "Phone case 415..." and "call to order 415..." name a thing for sale, not the digits.
    named = label is not None and label.end() - len(label["joint"]) > cue_end
    firmly = named and label is not None and bool(label["joint"].strip(" .("))
    in_address = _IN_ADDRESS.search(lower[max(0, start - 200) : start]) is not None
    dialling = _DIALLING_ADDRESS.search(before) is not None
    in_code = _IN_CODE.search(before) is not None and cue_end < len(before) - 1
    sentence = _SENTENCE_END.split(before[max(0, cue_end) :])[-1]
    cued_after = has_phone_cue(_SENTENCE_END.split(after, 1)[0])
    explained = not cues and (_OTHER_NUMBERS.search(after + ".") or _LABELLED_AFTER.match(after))
    return Surroundings(
        cued=bool(cues) or dialling or cued_after,
        labelled=not dialling and (firmly or in_address or in_code),
        numeric=named or bool(_OTHER_NUMBERS.search(sentence) or explained),
        scrambled=SCRAMBLED.search(before + " " + after) is not None,
    )
