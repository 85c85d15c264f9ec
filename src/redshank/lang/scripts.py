"""The letters of some scripts, as ranges to put between a pattern's square brackets.

They have each script's vowel marks, which to `re` are no word characters, and none of its
punctuation, digits or currency signs.
"""

CYRILLIC = "\u0400-\u04ff"
ARABIC_VOWELS = "\u064b-\u065f"
ARABIC = "\u0621-\u064a" + ARABIC_VOWELS
DEVANAGARI = "\u0900-\u0963"
SOUTH_ASIAN = DEVANAGARI + "\u0980-\u0dff"
"""The scripts from Bengali to Sinhala have no rules here, so their whole blocks serve."""
THAI = "\u0e01-\u0e3a\u0e40-\u0e4e"
KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff"
HAN = "\u3005-\u3007\u3400-\u9fff"
HANGUL_SYLLABLES = "\uac00-\ud7a3"
HANGUL = "\u1100-\u11ff\u3131-\u318e" + HANGUL_SYLLABLES
UNSPACED = THAI + KANA + HAN
"""Those of Thai, Japanese and Chinese, which put no space between words. Korean does."""
TOUCHING = UNSPACED + HANGUL_SYLLABLES
"""Those in which a word may touch the next word or, as in Korean, its particles."""
OTHER_UNSPACED = "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Those of Lao, Burmese and Khmer, which have no spaces either, and no rules here."""
