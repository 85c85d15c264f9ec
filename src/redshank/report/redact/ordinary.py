"""Everyday English words, which redaction must not take for names wherever they stand.

Nicknames are made of them ("OldMiner", "GetGood"), and a large scan has thousands of nicknames:
replacing every part of each would leave no evidence to read.
"""

_SELDOM_NAMES = """
    a able about above account actually add address after again against age ago agree ah air all
    allowed almost alone along already alright also always am amazing an and angry animal another
    answer any anybody anymore anyone anything anyway anywhere app are around as ask at aunt away
    awesome baby back bad base be beautiful because bed been before behind being believe better
    between big birthday bit block body book bored boring both bought boy boyfriend brb break bring
    bro broke brother btw build bus busy but buy by bye call came camera can cannot cant car card
    care cat change chat check child city class close club code cold college come coming computer
    cool cop could country course cousin crazy cute dad dark date dead delete did didnt die
    different dinner do does doesnt dog doing done dont door down dream drink drive dude each early
    easy eat either else end enjoy enough even evening ever every everybody everyone everything
    exactly eye face fact family far fast father favorite favourite feel few file find fine finish
    fire first fix follow food for forget forgot found free friend from fun funny game gamer get
    getting gift girl girlfriend give glad go god goes going gone gonna good got gotta grade great
    group grow guess guest guy had haha hair half hand happen happy hard has hate have having he
    head hear heard heart hello help her here hey hi hide high him his hmm hold home homework hot
    hour house how huge hurt id idea idk if ill im in inside instead internet into is isnt it its
    ive job join just keep kid kill kind kinda knew know last late later learn least leave left
    less let level life light like line link list listen little live lmao lol lonely look lost lot
    lunch mad made make man many map mature maybe me mean meet message met might mind mine minute
    miss mom money month more morning most mother move movie mr mrs ms much mum music must my
    myself name near need never new next nice night no nobody none nope normal not nothing now
    number of off oh ok okay old older omg on once one online only open or other our out outside
    over own parent part party pay people person phone photo pic pick picture place plan play
    player please pls point police post present pretty private pro probably problem promise put
    question quick quiet quite random read ready real really remember right room run sad safe said
    same saw say school second secret see seem seen selfie send sent server set share she should
    show side since sister sit sleep slow small so some somebody someone something sometimes
    somewhere soon sorry sound special start stay still stop store story stuff stupid such
    super sure take talk teacher team tell test text than thank that thats the their them then
    there these they thing think this those though thought three through time tired to today
    together told tomorrow tonight too took top town true trust try turn two type uncle under
    understand until up ur us use used user very video visit voice wait walk wanna want was watch
    water way we wear week weekend weird well went were what whatever whats when where which while
    who whole why wife win wish with without woman wont word work world worry would wow write wrong
    xx xxx ya yay yea yeah year yep yes yesterday yet yo you younger your youre yourself
"""
_ALSO_NAMES = """
    angel april art august autumn best bill black blue brown chance day faith field gold grace
    grant gray green grey hall hill honey hope hunter joy june king long love lucky march mark may
    page park price red rich river rose short sky son song star stone strong summer sun sunny sweet
    west white will winter wood young
"""
ALSO_NAMES = frozenset(_ALSO_NAMES.split())
SELDOM_NAMES = frozenset(_SELDOM_NAMES.split())


def is_among(letters: str, words: frozenset[str]) -> bool:
    """Whether lower-case `letters` are one of `words`, or its plural."""
    # Three letters and an "s" are too often a name of their own: "Ross", "Hans", "Jess".
    return letters in words or (len(letters) > 4 and letters.removesuffix("s") in words)
