#!/usr/bin/python3
"""Renders a tmux pane, with its colours, to a PNG. Needs python3-pil and fonts-dejavu-core.

    scripts/screenshot.py -L SOCKET picture.png
    tmux capture-pane -p -e -N | scripts/screenshot.py --light picture.png
"""

import argparse
import re
import subprocess
import sys
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from typing import Iterator

from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]
Box = tuple[int, int, int, int]

FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 15, 9, 19, 14, 10
# Each character's arms: left, right, up, down. A capital is a heavy one.
ARMS = {"─": "lr", "│": "ud", "┌": "rd", "┐": "ld", "└": "ru", "┘": "lu", "├": "rud", "┤": "lud",
        "┬": "lrd", "┴": "lru", "┼": "lrud", "╴": "l", "╶": "r", "╵": "u", "╷": "d",
        "━": "LR", "┃": "UD", "╸": "L", "╺": "R", "┿": "LRud", "┷": "LRu",
        "┏": "RD", "┓": "LD", "┗": "RU", "┛": "LU"}
CURVES = {"╭": (1, 1), "╮": (-1, 1), "╯": (-1, -1), "╰": (1, -1)}
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}


def colors(words: str) -> list[Color]:
    return [(int(w[:2], 16), int(w[2:4], 16), int(w[4:], 16)) for w in words.split()]


@dataclass(frozen=True)
class Scheme:
    foreground: Color
    background: Color
    palette: list[Color]

    def indexed(self, index: int) -> Color:
        if index < 16:
            return self.palette[index]
        if index >= 232:
            grey = 8 + 10 * (index - 232)
            return grey, grey, grey
        levels, cube = (0, 95, 135, 175, 215, 255), index - 16
        return levels[cube // 36], levels[cube // 6 % 6], levels[cube % 6]


DARK = Scheme((216, 219, 224), (24, 26, 31), colors(
    "22252b e5646e 8cc570 e3bd6b 5fa8ee c583dd 55bac6 c8ccd2 "
    "666d79 ff7f88 a5df88 f7d488 80c0ff dc9df2 72d5e0 ffffff"))
LIGHT = Scheme((36, 39, 46), (253, 253, 251), colors(
    "1c1e22 c4262e 2a7d2e a07400 1f5fc4 9a36ad 0e7f8c c4c6ca "
    "70757d e03c44 3a9a3f c09010 3b7be0 b650c9 1a9baa ffffff"))


@dataclass(frozen=True)
class Style:
    foreground: Color | None = None
    background: Color | None = None
    modes: frozenset[int] = frozenset()


BOLD, DIM, ITALIC, UNDERLINE, REVERSE = 1, 2, 3, 4, 7


def read_color(code: int, rest: Iterator[int], scheme: Scheme) -> Color | None:
    if code % 10 == 9:
        return None
    if code % 10 < 8:
        return scheme.indexed(code % 10 + (8 if code >= 90 else 0))
    return scheme.indexed(next(rest)) if next(rest) == 5 else (next(rest), next(rest), next(rest))


def restyle(style: Style, parameters: str, scheme: Scheme) -> Style:
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            style = Style()
        elif code < 10:
            style = replace(style, modes=style.modes | {code})
        elif code < 30:
            style = replace(style, modes=style.modes - ({BOLD, DIM} if code == 22 else {code - 20}))
        elif code // 10 in (3, 9):
            style = replace(style, foreground=read_color(code, codes, scheme))
        else:
            style = replace(style, background=read_color(code, codes, scheme))
    return style


def read_cells(capture: str, scheme: Scheme) -> Iterator[tuple[int, int, int, str, Style]]:
    """Yields each character with its column, row and width."""
    style, column, row = Style(), 0, 0
    for token in re.finditer(r"\x1b\[([\d;]*)m|.", capture, re.DOTALL):
        if token[1] is not None:
            style = restyle(style, token[1], scheme)
        elif token[0] == "\n":
            column, row = 0, row + 1
        elif not unicodedata.combining(token[0]):
            width = 2 if unicodedata.east_asian_width(token[0]) in "WF" else 1
            yield column, row, width, token[0], style
            column += width


def blend(front: Color, back: Color, share: float) -> Color:
    red, green, blue = (round(f * share + b * (1 - share)) for f, b in zip(front, back))
    return red, green, blue


@cache
def font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' if bold else ''}.ttf", FONT_SIZE)


def block_box(character: str, cell: Box) -> Box | None:
    left, top, right, bottom = cell
    if "▁" <= character <= "█":
        eighths = ord(character) - ord("▀")
        return left, bottom + 1 - round(CELL_HEIGHT * eighths / 8), right, bottom
    if "▉" <= character <= "▏":
        eighths = ord("▐") - ord(character)
        return left, top, left + round(CELL_WIDTH * eighths / 8) - 1, bottom
    return {"▀": (left, top, right, top + CELL_HEIGHT // 2), "▔": (left, top, right, top + 1),
            "▐": (left + CELL_WIDTH // 2, top, right, bottom),
            "▕": (right, top, right, bottom)}.get(character)


def draw_lines(draw: ImageDraw.ImageDraw, character: str, cell: Box, ink: Color) -> None:
    left, top, right, bottom = cell
    x, y = (left + right) // 2, (top + bottom) // 2
    if character in CURVES:
        across, down = CURVES[character]
        draw.line([(right if across > 0 else left, y), (x + 3 * across, y), (x + across, y + down),
                   (x, y + 3 * down), (x, bottom if down > 0 else top)], ink)
    ends = {"l": (left, y), "r": (right, y), "u": (x, top), "d": (x, bottom)}
    for arm in ARMS.get(character, ""):
        draw.line([(x, y), ends[arm.lower()]], ink, 3 if arm.isupper() else 1)


def draw_cell(draw: ImageDraw.ImageDraw, cell: Box, character: str, style: Style,
              scheme: Scheme) -> None:
    """A font's lines and blocks leave gaps between cells, so those are drawn as shapes."""
    ink, paper = style.foreground or scheme.foreground, style.background or scheme.background
    if REVERSE in style.modes:
        ink, paper = paper, ink
    if DIM in style.modes:
        ink = blend(ink, paper, 0.6)
    draw.rectangle(cell, blend(ink, paper, SHADES.get(character, 0)))
    if box := block_box(character, cell):
        draw.rectangle(box, ink)
    elif character in ARMS or character in CURVES:
        draw_lines(draw, character, cell, ink)
    elif character not in SHADES:
        draw.text((cell[0], cell[1] + BASELINE), character, ink, font(BOLD in style.modes), "ls")
    if UNDERLINE in style.modes:
        draw.line([(cell[0], cell[3] - 2), (cell[2], cell[3] - 2)], ink)


def render(capture: str, scheme: Scheme) -> Image.Image:
    """`capture` is the output of `tmux capture-pane -p -e -N`."""
    cells = list(read_cells(capture, scheme))
    columns = max((column + width for column, _, width, _, _ in cells), default=1)
    size = (columns * CELL_WIDTH + 2 * MARGIN, capture.count("\n") * CELL_HEIGHT + 2 * MARGIN)
    picture = Image.new("RGB", size, scheme.background)
    draw = ImageDraw.Draw(picture)
    for column, row, width, character, style in cells:
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        draw_cell(draw, (x, y, x + width * CELL_WIDTH - 1, y + CELL_HEIGHT - 1), character, style,
                  scheme)
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-L", dest="name", help="the name of tmux's socket")
    parser.add_argument("-S", dest="path", help="or its path")
    parser.add_argument("--light", action="store_true", help="as on a light terminal")
    parser.add_argument("picture")
    options = parser.parse_args()
    if options.name or options.path:
        server = ["-L", options.name] if options.name else ["-S", options.path]
        capture = subprocess.check_output(["tmux", *server, "capture-pane", "-p", "-e", "-N"])
    else:
        capture = sys.stdin.buffer.read()
    picture = render(capture.decode(), LIGHT if options.light else DARK)
    # A palette keeps the file small.
    picture.quantize(dither=Image.Dither.NONE).save(options.picture, optimize=True)


if __name__ == "__main__":
    main()
