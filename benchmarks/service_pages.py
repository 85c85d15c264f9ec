"""Runs axe-core on every page of the console, and on the case files, wide and at phone width.

Get it with `npm install axe-core`. It exits 1 on a serious or critical finding, or on a page that
is wider than its window.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.service_rig import Server, make_keys

_SIGNS = ("how old are you?", "don't tell anyone that we talk", "are your parents at home?")
_THREAT = "do it or i will send your pictures to all your friends"
_ARABIC = "@kit هل شاهدت المباراة أمس؟ كان الشوط الثاني رائعا في Minecraft!"
_LOOKS = (1280, "light"), (390, "light"), (1280, "dark")
_AXE = """async () => (await axe.run({resultTypes: ["violations"]})).violations.map(
    ({impact, id, nodes}) => [impact, id, nodes[0].target.join(" ")])"""


def _messages() -> Iterator[dict[str, Any]]:
    def line(conversation: str, author: str, text: str, **more: Any) -> dict[str, Any]:
        when = "2026-03-14T16:02:00+01:00"
        return {"conversation": conversation, "author": author, "text": text, "time": when, **more}

    for author, to in (("u41", "kit"), ("u58", "pip")):
        yield line("lobby", to, "did you see the match last night", author_age=12, id=to)
        for text in (*_SIGNS, "my number is 207 555 0116"):
            yield line("lobby", author, text, to=to, author_name=f"Name of {author}", author_age=31)
    yield line("lobby", "kit", "did you see the game last night", id="kit")
    yield line("dm-kit", "kit", _THREAT, forwarded_from="Wendlesham")
    for text in (_ARABIC, "نعم، وأريد أن ألعب معكم غدا بعد المدرسة إذا انتهيت من الواجب", "ok gg"):
        yield line("dm-arabic", "سامي", text)
    for number in range(8):
        for text in (_SIGNS[0], "let's move this chat to telegram"):
            yield line(f"dm-{number}", "u90", text, to=f"p{number}")


def populate(server: Server, keys: dict[str, dict[str, str]]) -> dict[str, int]:
    """Make a case of each kind, and some history. Gives the cases' numbers."""

    def post(role: str, path: str, **body: Any) -> None:
        server.client.post(f"/v1/{path}", json=body, headers=keys[role]).raise_for_status()

    post("ingest", "messages", messages=list(_messages()))
    server.settled(keys["admin"])
    for chat, author in (("lobby", "u41"), ("dm-arabic", "سامي"), ("dm-empty", "u3")):
        text = _ARABIC if chat == "dm-arabic" else "he keeps asking me things"
        post("ingest", "reports", conversation=chat, reporter="kit", reported=author, text=text)
    post("admin", "exemptions", account="u41", reason="Runs the contest", expires="2099-01-01")
    cases = {alert["author"]: alert["id"] for alert in server.alerts(keys["admin"])}
    post("admin", f"cases/{cases['u41']}/labels", line=2, labels=[])
    post("admin", f"cases/{cases['u58']}/decisions", decision="dismiss", note="They are cousins.")
    names = {"chat": "u41", "dismissed": "u58", "relayed": None, "report": "سامي"}
    return {name: cases[key] for name, key in (names | {"early": "u3", "account": "u90"}).items()}


def visit(page: Page, key: str, cases: dict[str, int], files: dict[str, str]) -> Iterator[str]:
    """Bring up each page and dialog in turn, and give its name."""
    page.goto("/sign-in")
    yield "sign-in"
    page.fill("[name=key]", key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    yield "queue"
    paths = {name: f"/{name}" for name in "search decisions status exemptions audit docs".split()}
    paths |= {"decided": "/?status=dismissed", "none": "/search?author=x", "problem": "/cases/999"}
    for name, path in paths.items():
        page.goto(path)
        yield name
    for name, number in cases.items():
        page.goto(f"/cases/{number}")
        for button in page.locator("[data-reveal]").all():
            button.click()
        page.wait_for_function("() => !document.querySelector('.veil:not([hidden])')")
        yield f"case-{name}"
    page.goto(f"/cases/{cases['chat']}")
    yield "case-veiled"
    for name, presses in {"decision": "w", "labels": "jjl"}.items():
        for press in presses:
            page.keyboard.press(press)
        yield f"dialog-{name}"
        page.keyboard.press("Escape")
    for name, address in files.items():
        page.goto(address)
        yield f"file-{name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axe", type=Path, default=Path("node_modules/axe-core/axe.min.js"))
    parser.add_argument("--pictures", type=Path, help="A folder for a picture of each page.")
    arguments = parser.parse_args()
    axe, findings, views = arguments.axe.read_text(encoding="utf-8"), Counter[str](), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Server(db := f"{folder}/pages.db")) as server,
        sync_playwright() as playwright,
    ):
        keys = make_keys(db)
        server.wait()
        cases, files = populate(server, keys), {}
        for name in ("chat", "relayed", "report", "account"):
            path = f"/v1/cases/{cases[name]}/file?format=html"
            file = Path(folder, f"{name}.html")
            file.write_bytes(server.client.get(path, headers=keys["admin"]).content)
            files[name] = file.as_uri()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, scheme in _LOOKS:
            page = browser.new_page(
                base_url=str(server.client.base_url),
                viewport={"width": width, "height": 800},
                color_scheme="dark" if scheme == "dark" else "light",
            )
            page.set_default_timeout(120_000)
            for name in visit(page, keys["admin"]["Authorization"].split()[1], cases, files):
                views += 1
                page.evaluate(axe)
                found = page.evaluate(_AXE)
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    found.append(["serious", "wider-than-the-window", "html"])
                for impact, rule, where in found:
                    findings[impact] += 1
                    print(f"{name}, {width} px, {scheme}: {impact}, {rule}, at {where}", flush=True)
                if arguments.pictures and scheme == "light":
                    page.evaluate("scrollTo(0, 0)")
                    page.screenshot(path=arguments.pictures / f"{name}-{width}.png", full_page=True)
        version = page.evaluate("axe.version")
    print(f"axe-core {version}, {views} views: {dict(findings) or 'no findings'}")
    raise SystemExit(bool(findings["serious"] or findings["critical"]))


if __name__ == "__main__":
    main()
