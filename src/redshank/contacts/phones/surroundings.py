"""What the words around a string of digits say that it is."""

from typing import NamedTuple

from redshank.contacts.patterns import pattern

_REACH = 64
_PHONE_CUE = pattern(
    r"(?<![a-z])(?:c[a4]ll(?:s|ing|me)?(?! (?:it|of|that|out)\b)|t[e3]?xt(?:s|ing|me)?"
    r"|(?:tele|cell)?ph[o0]ne|fone|tel|tlf|ph|cell|mob(?:ile)?|ring|dial|sms|fax|hmu|whats ?app?"
    r"|wa\.me|wapp|viber|imessage|facetime|voicemail|landline|(?:hot|help) ?line|rsvp|contact"
    r"|reach(?:ed)?|digits|area code|telegram|zelle|signal(?=:)"
    r"|(?:message|msg|buzz|ping|bell|hit|holler at|get|catch|add|signal) (?:me|us)"
    r"|(?:my|his|her|our|ur|your|new|work|home|mi|mon|meine?|mio|meu|mijn) "
    r"(?:new |real |other )?(?:number|num|numba|numero|nummer|no\b|#)"
    r"|llam[ae]\w*|telefon\w*|celular|movil|appel\w*|portable|chiam\w+|cellulare|ruf|anruf\w*"
    r"|handy(?=:|nummer)|lig(?:ue|a|ar)|bel|zadzwon|тел\w*|звони\w*)(?![a-z])"
    r"|[☎📞📱📲☏✆]|电话|電話|手机"
)
_CODES = (
    r"invoice|serial|s/n|confirmation|tracking|iban|isbn|issn|upc|ean|barcode|sku|asin|p/n|mpn|oem"
    r"|vin|imei|ssn|npi|ein|pnr|awb|rma|txn|uid|uuid|pid|checksum|crc|timestamp|epoch|inode|otp"
    r"|passcode|password|waybill|highscore|firmware"
)
_LABELS = (
    rf"{_CODES}|(?<!working )(?<!good )order|ref|reference"
    r"|receipt|account|acct|routing|policy|claim|permit|passport|nhs"
    r"|patent|transaction|shipment|docket|id|(?<!area )code|pin|seed|hash|error|bug|build|version"
    r"|ver|patch|kernel|ip|offset|score|rank|xp|balance|population|coords?|coordinates|lat"
    r"|combination|pi|po|po box|voucher|coupon|count|odometer|flight|section|hex|unix time"
    r"|product key|sn"
)
# These also name things for sale, so "phone case 415..." or "Booking: 415..." may be a phone.
_SOFT_LABELS = (
    r"card|(?<!st )(?<!xt )(?<!nd )part|model|item|case|ticket|licen[cs]e|plate|registration|member"
    r"|membership|parcel|package|batch|lot|key|port|record|size|combo|catalog(?:ue)?|zip|counter"
    r"|total|reading|listing|file|doc|(?:booking|reservation)(?!:| [0-9])"
)
# A label speaks for the digits only when little but "number", "is" or a colon lies between.
_LABELLED = pattern(
    rf"(?<![a-z])(?<!\bto )(?<!\bfor )(?:(?P<firm>{_LABELS})|{_SOFT_LABELS})"
    r"(?P<joint>(?:'s|[ \t:=#.(\"']|(?<![a-z])"
    r"(?:number|num|no|nr|id|code|is|was|reads|says|of|now|ends|ending|are|shows)(?![a-z])){0,8})$"
)
_LABELLED_AFTER = pattern(
    rf" (?:is|was) (?:the|my|your|our|its) (?:\w+ )?(?:{_LABELS})\b"
    r"| (?:was|has|hasn't|fits|failed|arrived|shipped|expired|is (?:out(?! of)|overdue|paid|due))\b"
)
_NUMBERED_THING = pattern(r"(?<![\w'])([a-z]{2,}[a-rt-z]) (?:number|no\.?)(?: is|:)? ?#?$")
_PHONE_OWNERS = frozenset(
    """the this that his her our your their new old same best main direct office business shop
    store work home house day evening emergency backup other real right correct and but heres
    its use try with sale mom mum dad landlord owner agent seller driver""".split()
)
_CODE_NEARBY = pattern(rf"(?<![a-z])(?:{_CODES}|order (?:number|no|id)|usps|fedex|dhl)(?![a-z])")
_OTHER_NUMBERS = pattern(
    r"(?<![a-z])(?:scor(?:es?|ed|ing)|lott(?:o|ery)|powerball|bingo|winning|rolled|rolls|dice|reps"
    r"|stats|ratings|(?:quotes|bids) (?:came|were|went|are)"
    r"|dimensions|dims|measure(?:s|ments)|lengths?|widths|heights|totals"
    r"|readings|temps|laps|splits|innings|quarters|coord(?:inate)?s|sequence|primes|fibonacci"
    r"|count(?:ing|down)?|sudoku|binary|chapters|ports|rgb|bytes|sectors|ip|version"
    r"|dealt|dps|leaderboard|jackpot|population|decimals?|macros|calories|lifts|tiers|frets"
    r"|bowl(?:ed|ing)|spawn|the map|channels|millimet\w+|clicker|idle game)(?![a-z])"
    r"|\b(?:sizes|prices|times|pages|rooms|routes|buses|seats|weights|grades|answers|cut|sold for"
    r"|raised|crossed|i hit|won|lost|top \w+)(?: are| were| was| is| at| to)?:? \Z"
)
UNIT = pattern(
    r" ?(?:[%°€£¢]|\$(?!\w)|(?:[ap]\.?m|[kmgt]i?b|bytes?|bits?|[kmg]?hz|[cmk]m|kg|lbs?|oz|ft|feet"
    r"|inch(?:es)?|sq|miles?|mph|rpm|ms|secs?|seconds|mins?|minutes|hrs?|hour|day|weeks?"
    r"|(?<![0-9]{4} )(?:hours|days)|months?|y(?:ea)?rs?"
    r"|bucks|dollars|quid|pounds|euros?|usd|eur|gbp|obo|ono|firm|each|points"
    r"|pts|xp|hp|gold|coins|views|likes|followers|people|times|units|steps|votes|bed(?:room)?s?"
    r"|baths?|o'?clock|damage|dmg|sectors|blocks|packets|cal(?:ories)?|px|watts?|kills)(?![a-z]))"
)
MEASURE = pattern(r" ?(?:[cm]m|kg|lbs|[kmg]b|bytes|px|[km]hz|rpm|inches)\b")
CURRENCY = pattern(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp) ?)$")
SCRAMBLED = pattern(r"\b(?:backwards?|reversed?|right to left|(?:add|subtract) \w+ (?:to|from) e)")
_IN_ADDRESS = pattern(r"(?:://|www\.|[a-z]\.[a-z]{2,4}/|(?<![^\s])/[a-z]+/)\S*$")
_DIALLING_ADDRESS = pattern(r"(?:wa\.me/|phone=|t\.me/|signal\.me/#p/|tel://)(?:\+|%2b)?$")
_IN_CODE = pattern(r"(?:[a-z][_=]|0x|\w[#*]|[a-z]\d+[a-z]*-|\d[a-z]+\d*-)$")
_FILE_ENDING = pattern(r"\.(?:jpe?g|png|gif|html?|pdf|txt|log|zip|docx?|xlsx?|csv|mp[34])\b")
_CLAUSE_END = pattern(r"[.!?]\s|\n|(?<=[a-z]), ")
_WARES = ("case", "size", "lot", "record", "combo", "package")


class Surroundings(NamedTuple):
    """`cued`: a word for phoning is near. `labelled`: the digits are named as something else.

    `against` counts points for signs that the sentence is about other numbers. `scrambled`: the
    reader is told to rework the digits.
    """

    cued: bool
    labelled: bool
    against: int
    scrambled: bool


def survey(lower: str, start: int, end: int) -> Surroundings:
    before, after = lower[max(0, start - _REACH) : start], lower[end : end + _REACH // 2]
    cue_end = max((cue.end() for cue in _PHONE_CUE.finditer(before)), default=0)
    sentence, rest = (
        _CLAUSE_END.split(before[cue_end:])[-1],
        _CLAUSE_END.split(after, maxsplit=1)[0],
    )
    label = _LABELLED.search(before.rstrip("+("))
    if label and label.start("joint") <= cue_end:
        label = None
    joint = label["joint"].strip(" (") if label else ""
    labelled = (
        bool(label and joint != "." and (label["firm"] or joint))
        or bool(_IN_ADDRESS.search(lower[max(0, start - 200) : start]))
        or bool(_IN_CODE.search(before) and (not cue_end or cue_end < len(before) - 1))
        or bool(_FILE_ENDING.match(after))
    )
    thing = _NUMBERED_THING.search(sentence)
    is_ware = label is not None and label[0].rstrip() in _WARES
    against = 3 * bool((label and not is_ware) or _OTHER_NUMBERS.search(sentence))
    against += 4 * bool(_CODE_NEARBY.search(sentence) or (thing and thing[1] not in _PHONE_OWNERS))
    if not cue_end:
        against += 3 * bool(_OTHER_NUMBERS.search(rest + ".") or _LABELLED_AFTER.match(after))
        against += 2 * bool(_CODE_NEARBY.search(rest))
    dialling = _DIALLING_ADDRESS.search(before) is not None
    return Surroundings(
        cued=bool(cue_end or dialling or _PHONE_CUE.search(rest)),
        labelled=labelled and not dialling,
        against=against,
        scrambled=SCRAMBLED.search(f"{before} {after}") is not None,
    )
