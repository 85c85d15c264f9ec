"""The figures that the papers print, in the column order of our tables."""

from redshank.reproduce.tables import Figure, Spread

Figures = dict[str, tuple[Figure, ...]]


def _spreads(text: str) -> tuple[Figure, ...]:
    return tuple(Spread(*map(float, pair.split("±"))) for pair in text.split())


PAN12_CONVERSATIONS = 222_055
PAN12_TEST_CONVERSATIONS = 155_128
CHATCODER_CHATS = 497

# Vogt, Leser and Akbik (2021), "Early Detection of Sexual Predators in Chats".
ENCODERS = {
    "google-bert/bert-large-uncased": "BERT-large",
    "google-bert/bert-base-uncased": "BERT-base",
    "google/mobilebert-uncased": "MobileBERT",
}
PANC_SIZES: Figures = {
    "train": (19_351, 1_753, 17_598, 9.06, 298),
    "test": (13_159, 1_426, 11_733, 10.84, 199),
    "all": (32_510, 3_179, 29_331, 9.78, 497),
}
PANC_LENGTHS: Figures = {
    "train": _spreads("64±43 289±218 36±25 173±1385 1959±3032 8730±12223"),
    "test": _spreads("65±43 292±222 36±26 184±1529 2248±3141 10231±13177"),
    "all": _spreads("64±43 291±220 36±25 177±1444 2075±3079 9331±12635"),
}
WARNINGS: Figures = {
    "BERT-large": _spreads(".88±.05 .88±.03 .89±.11 .75±.17 .67±.18"),
    "BERT-base": _spreads(".89±.02 .82±.04 .96±.01 .91±.02 .81±.03"),
    "MobileBERT": _spreads(".80±.04 .69±.07 .95±.01 .72±.02 .58±.02"),
}
MODELS: Figures = {
    "BERT-large": (24, 1024, 16, 336, 1300, None, 20),
    "BERT-base": (12, 768, 12, 110, 419, 106, 2700),
    "MobileBERT": (24, 128, 4, 25, 95, 25, 800),
}
BY_CHARACTERS: Figures = {
    "BERT-large": _spreads(
        ".7916±.0574 .8908±.0261 .9230±.0168 .9408±.0135 .9515±.0098 "
        ".9596±.0085 .9660±.0035 .9696±.0044 .9754±.0034 .9796±.0027"
    ),
    "BERT-base": _spreads(
        ".7457±.0551 .8558±.0275 .8969±.0162 .9284±.0082 .9421±.0056 "
        ".9507±.0057 .9598±.0049 .9657±.0026 .9716±.0033 .9794±.0014"
    ),
    "MobileBERT": _spreads(
        ".6285±.0854 .7923±.0389 .8492±.0283 .8860±.0187 .9064±.0148 "
        ".9167±.0120 .9311±.0092 .9379±.0097 .9448±.0091 .9527±.0091"
    ),
    "Pastor López-Monroy et al. 2018": (
        *(0.7115, 0.8400, 0.8856, 0.9166, 0.9411),
        *(0.9492, 0.9531, 0.9650, 0.9716, 0.9743),
    ),
    "Escalante et al. 2017": (
        *(0.6710, 0.7697, 0.8169, 0.8500, 0.8603),
        *(0.8721, 0.8814, 0.8916, 0.9025, 0.9121),
    ),
}

# Preuß et al. (2021), "Automatically Identifying Online Grooming Chats Using CNN-based Feature
# Extraction".
_WINNERS, _CARDEI = "Villatoro-Tello et al. 2012", "Cardei and Rebedea 2017"
FILTERING: Figures = {
    "conversations before": (155_128, 151_391, 3_737),
    "conversations after": (20_788, 19_145, 1_643),
    "authors before": (218_702, 218_448, 254),
    "authors after": (35_023, 34_794, 229),
}
SENTIMENT: Figures = {"positive chats": (65.97, None), "negative chats": (37.66, 41.62)}
CONVERSATION_FOLDS: Figures = {
    "words alone": (0.9600, 0.9322, 0.9541),
    "+ all": (0.9826, 0.9874, 0.9835),
    "+ sentiment": (0.9935, 0.9891, 0.9926),
    "+ start-time": (0.9881, 0.9891, 0.9882),
    "+ duration": (0.9881, 0.9907, 0.9886),
    "+ questions": (0.9891, 0.9814, 0.9875),
    "+ messages": (0.9934, 0.9820, 0.9910),
    _WINNERS: (None, None, 0.9516),
    _CARDEI: (0.9380, 0.9380, 0.9380),
}
CONVERSATIONS: Figures = {"+ sentiment": (0.9982, 0.9349, 0.9723, 0.9469)}
AUTHOR_FOLDS: Figures = {
    "words alone": (0.8689, 0.8720, 0.8693),
    "+ emoticons": (0.9279, 0.9256, 0.9273),
    "+ response-time": (0.9302, 0.9147, 0.9269),
    "+ initiation": (0.9297, 0.9070, 0.9249),
    "+ messages": (0.9290, 0.9114, 0.9252),  # Printed as "0,.252".
}
PAIRS: Figures = {
    "+ emoticons": (0.9042, 0.8665, 0.8964, 0.8738),
    "+ initiation": (0.9201, 0.8841, 0.9127, 0.8911),
    "+ response-time": (0.9162, 0.8613, 0.9047, 0.8717),
    "+ messages": (0.9218, 0.8750, 0.9121, 0.8840),
    "+ these four": (0.9256, 0.8835, 0.9169, 0.8916),
}
AUTHORS: Figures = {
    "+ emoticons": (0.7241, 0.9633, 0.7620, 0.9036),
    "+ initiation": (0.7276, 0.9679, 0.7656, 0.9079),
    "+ response-time": (0.7376, 0.9541, 0.7727, 0.9012),
    "+ messages": (0.7413, 0.9725, 0.7783, 0.9154),
    "+ these four": (0.7527, 0.9771, 0.7889, 0.9221),
}
AUTHOR_BASELINES: Figures = {
    _WINNERS: (0.9804, 0.7874, 0.9346, 0.8197),
    _CARDEI: (1.0, 0.8180, 0.9570, 0.8489),
}
LINES: Figures = {
    "author": (0.2472, 0.7247, 0.6074),
    "cnn": (0.4590, 0.6971, 0.6628),
    "cnn-position": (0.4653, 0.7046, 0.6702),
}
LINE_BASELINES: Figures = {"Popescu and Grozea 2012": (0.0915, 0.8938, 0.4762)}
