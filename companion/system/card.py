"""A card to print and keep in the box, with the codes that let a phone in."""

from xml.sax.saxutils import escape

import segno
from segno.helpers import make_wifi

from companion.system.system_files import HOTSPOT_ADDRESS

PANEL_MM, CODE_MM, HEIGHT_MM = 62, 46, 92


def pairing_card(hostname: str, port: int, key: str, hotspot_password: str | None) -> str:
    def game_panel(title: str, host: str) -> tuple[str, segno.QRCode, str, str]:
        return title, segno.make(f"http://{host}:{port}/pair?key={key}"), "Scan to open the game", f"{host}:{port}"

    panels = [game_panel("At home", f"{hostname}.local")]
    if hotspot_password:
        wifi = make_wifi(hostname, hotspot_password, "WPA")
        panels.append(("Away, first", wifi, f"Join the Wi-Fi {hostname}", hotspot_password))
        panels.append(game_panel("Away, then", HOTSPOT_ADDRESS))
    width = PANEL_MM * len(panels)
    parts = [f'<rect x=".5" y=".5" width="{width - 1}" height="{HEIGHT_MM - 1}" rx="4" fill="#fff" stroke="#1d1250"/>']
    parts.append(_text(width / 2, 10, 5, "Pajaggle Companion"))
    for index, (title, code, caption, detail) in enumerate(panels):
        middle, scale = PANEL_MM * (index + 0.5), CODE_MM / code.symbol_size()[0]
        parts.append(f'<g transform="translate({middle - CODE_MM / 2} 22) scale({scale:.4f})">{code.svg_inline()}</g>')
        parts += [_text(middle, 20, 4, title), _text(middle, 73, 3.2, caption), _text(middle, 78, 3.2, detail)]
    parts.append(_text(width / 2, 87, 2.6, "Whoever has this card can control the game."))
    size = f'width="{width}mm" height="{HEIGHT_MM}mm" viewBox="0 0 {width} {HEIGHT_MM}"'
    style = 'font-family="sans-serif" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(parts)}</svg>\n'


def _text(x: float, y: float, size: float, words: str) -> str:
    return f'<text x="{x}" y="{y}" font-size="{size}">{escape(words)}</text>'
