import json

import pytest

from redshank.links import Collector, link
from redshank.links.similar import find_similar
from redshank.readers.documents import DocumentReading
from redshank.records import Document

REPOSTS = {
    "zh": ("出售九成新双门冰箱，制冷效果很好，因为搬家所以低价转让，需要自己上门来取", "，急"),
    "ja": (
        "引っ越しのため冷蔵庫をお譲りします。動作に問題はなく、取りに来られる方を優先します",
        "！急ぎ",
    ),
    "ko": (
        "이사 때문에 냉장고를 싸게 팝니다 상태가 아주 좋고 직접 가지러 오실 분만 연락 주세요",
        " 급처",
    ),
    "th": ("ขายตู้เย็นสองประตูสภาพดีมากใช้งานได้ปกติ ขายเพราะย้ายบ้าน ต้องมารับเองที่บางนา", " ด่วน"),
    "hi": ("घर बदलने की वजह से दो दरवाज़े वाला फ्रिज सस्ते में बेचना है खुद आकर ले जाना होगा", " जल्दी"),
    "ar": (
        "للبيع ثلاجة بابين بحالة ممتازة بسبب الانتقال إلى بيت جديد والاستلام من المنزل فقط",
        " عاجل",
    ),
}


def collected(texts, **fields):
    collector = Collector()
    for number, text in enumerate(texts):
        collector.add_document(Document(str(number), text, **fields))
    return collector.records


@pytest.mark.parametrize("code", REPOSTS)
def test_a_repost_is_similar_and_a_short_text_is_not(code):
    text, added = REPOSTS[code]
    assert len(find_similar(collected([text, text + added]))) == 1
    assert not find_similar(collected([text[:16]] * 2))


def test_optional_spacing_and_spelling_change_nothing():
    korean, arabic = REPOSTS["ko"][0], REPOSTS["ar"][0]
    texts = [korean, korean.replace(" ", ""), arabic, arabic.replace("ة", "ه").replace("ب", "بـ")]
    assert [each.similarity for each in find_similar(collected(texts))] == [1, 1]


@pytest.mark.parametrize(
    "wording",
    [
        "Atención al cliente: {}",
        "Служба поддержки {}",
        "MÜŞTERİ HİZMETLERİ {}",
        "Tổng đài hỗ trợ {}",
        "平台客服{}",
        "{}（カスタマーサポート）",
        "고객센터 {}",
        "خدمة العملاء {}",
    ],
)
def test_a_help_line_is_a_hub_in_any_language(wording):
    texts = (f"+1 202 555 014{seller}\n{wording.format('+1 415 555 0123')}" for seller in range(3))
    links = link(collected(texts))
    assert ([hub.key.value for hub in links.hubs], links.groups) == (["+14155550123"], [])


def test_a_phone_links_across_messengers_and_an_invitation_never_does():
    texts = ["WhatsApp +1 202 555 0143", "Viber: +12025550143", *["discord.gg/Xy7AbQ"] * 2]
    links = link(collected(texts))
    assert [links.ids(group.records) for group in links.groups] == [["0", "1"]]


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_records_region_overrides_the_default(tmp_path, suffix):
    rows = [("au", "0491 570 156"), ("", "+61 491 570 156"), ("XX", "0491 570 156")]
    path = tmp_path / f"listings.{suffix}"
    as_json = [json.dumps({"region": region, "text": text}) for region, text in rows]
    path.write_text(
        "\n".join(as_json if suffix == "jsonl" else ["region,text", *map(",".join, rows)])
    )
    reading, collector = DocumentReading([str(path)]), Collector("DE")
    for document, _ in reading:
        collector.add_document(document)
    assert [len(group.records) for group in link(collector.records).groups] == [2]
    assert "'XX'" in str(reading.problems[0])
