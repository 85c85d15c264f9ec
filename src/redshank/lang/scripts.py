"""The letters of some scripts, as ranges to put between a pattern's square brackets."""

THAI = "\u0e01-\u0e4e"
KANA = "\u3040-\u30ff"
HAN = "\u3400-\u9fff"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"
UNSPACED = THAI + KANA + HAN
"""Those of Thai, Japanese and Chinese, which put no space between words. Korean does."""
OTHER_UNSPACED = "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Those of Lao, Burmese and Khmer, which have no spaces either, and no rules here."""
