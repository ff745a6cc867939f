"""Time and memory of small inputs that expand or hold nothing: `python -m benchmarks.costly_inputs`.

Each goes through the gateway's code in a process of its own, under a cap on memory and processor time.
"""

import argparse
import asyncio
import gzip
import io
import json
import multiprocessing
import resource
import sys
import time
import zipfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import xlsxwriter
from arro3.core import Array, DataType, RecordBatch, Table
from arro3.io import write_parquet

from tests.support import tables
from worldview_core.errors import WorldviewError
from worldview_core.limits import MIB
from worldview_gateway import uploads
from worldview_gateway.traffic import otlp
from worldview_runtime.settings import Settings
from worldview_store.schema import opened

if sys.version_info >= (3, 14):
    import zipfile as zstd_zipfile
else:
    from backports.zstd import zipfile as zstd_zipfile

HEADER = b"question,answer\n"
RECORD = b'{"model": "m", "question": "Why?", "answer": "So."}'
SHEET, STYLES = "xl/worksheets/sheet1.xml", "xl/styles.xml"


def packed(opening: bytes, piece: bytes, mebibytes: int, closing: bytes = b"") -> bytes:
    middle = gzip.compress(piece * (MIB // len(piece)))
    return gzip.compress(opening) + middle * mebibytes + gzip.compress(closing)


def workbook(part: str, before: bytes, added: bytes) -> bytes:
    """A header and one row, whose answer is the shared text number 3, with something added to one part."""
    plain, changed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(plain) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["question", "answer"])
        sheet.write_row(1, 0, ["Why?", "LONG"])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            text = source.read(name).replace(b"LONG", b"Kant said " * 9900)
            archive.writestr(name, text.replace(before, added + before) if name == part else text)
    return changed.getvalue()


def bzipped() -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_BZIP2) as archive, archive.open("a.csv", "w") as member:
        for _ in range(300):
            member.write(b"\n" * MIB)
    return file.getvalue()


def archive(name: str, piece: bytes, mebibytes: int, opening: bytes, first: str = "README.txt") -> bytes:
    """One vast member, packed with Zstandard, after a small one."""
    with zstd_zipfile.ZipFile(file := io.BytesIO(), "w", zstd_zipfile.ZIP_ZSTANDARD) as packed:
        packed.writestr(first, b"{}")
        with packed.open(name, "w") as member:
            member.write(opening)
            for _ in range(mebibytes):
                member.write(piece * (MIB // len(piece)))
    return file.getvalue()


def parquet(answers: Array, times: int) -> bytes:
    """The answers so many times over, each held once."""
    questions = Array(["Why?"] * len(answers), DataType.string())
    batch = RecordBatch.from_arrays([questions, answers], names=["question", "answer"])
    write_parquet(Table.from_batches([batch] * times), file := io.BytesIO(), compression="zstd(3)")
    return file.getvalue()


def repeated(rows: int, columns: int) -> bytes:
    """An .ods sheet with one cell that stands for many."""
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}<text:p>{"So. " * 1000}</text:p>'
    return bytes(tables.ods(data=[["question", "answer"], f"{row}</table:table-cell></table:table-row>"]))


def far_cell() -> bytes:
    return bytes(tables.xls(data=[["question", "answer"], *[[]] * 65_000, [None] * 255 + ["So."]]))


def long_conversation() -> bytes:
    turns = [
        {"role": role, "content": f"{at} " * 200} for at in range(1000) for role in ("user", "assistant")
    ]
    return gzip.compress(json.dumps({"messages": turns}).encode())


def one_question() -> bytes:
    turns = [{"from": "human", "value": "Why? " * 19_000}, *[{"from": "gpt", "value": "So."}] * 5000]
    return gzip.compress(json.dumps({"conversations": turns}).encode())


def within(*tags: int, body: bytes) -> bytes:
    """The body as a protobuf field inside each of these, the outermost first."""
    for tag in reversed(tags):
        length = bytes(len(body) >> shift & 0x7F | 0x80 * (shift < 21) for shift in (0, 7, 14, 21))
        body = bytes([tag]) + length + body
    return body


ROW = b'<row><c t="s"><v>2</v></c><c t="s"><v>3</v></c></row>'
SPAN = b'{"traceId": "a", "spanId": "b", "attributes": []}\n'
EVENTS = b'{"resourceSpans": [{"scopeSpans": [{"spans": [{"events": ['
FILES: dict[str, Callable[[], bytes]] = {
    "shared-text": lambda: workbook(SHEET, b"</sheetData>", ROW * 5000),
    "far-cells": lambda: workbook(SHEET, b"</sheetData>", b'<row><c r="XFD3"/></row>' * 6000),
    "styles": lambda: workbook(STYLES, b"</cellXfs>", b"<xf/>" * 1_000_000),
    "merged-cells": lambda: workbook(
        SHEET, b"<pageMargins", b"<mergeCells>" + b'<mergeCell ref="A3:Z99"/>' * 300_000 + b"</mergeCells>"
    ),
    "blank-lines": lambda: packed(b"", b"\n", 300),
    "blank-rows": lambda: packed(HEADER, b",\r\n", 300),
    "blank-lines-plain": lambda: HEADER + b"\n" * 200 * MIB,
    "blank-lines-bzip2": bzipped,
    "skipped-records": lambda: packed(b"", SPAN, 100),
    "empty-objects": lambda: packed(b'{"resourceSpans": [', b"{},", 100, b"{}]}"),
    "one-question": one_question,
    "long-conversation-as-questions": long_conversation,
    "parquet-shared-text": lambda: parquet(Array(["Kant said " * 9900] * 100, DataType.string()), 100),
    "parquet-vast-cell": lambda: parquet(Array(["x" * 300 * MIB], DataType.string()), 1),
    "parquet-many-rows": lambda: parquet(Array([""] * 100_000, DataType.string()), 200),
    "ods-repeated-cells": lambda: repeated(1_000_000, 100),
    "ods-repeated-rows": lambda: repeated(20_000, 2),
    "xls-far-cell": far_cell,
    "inspect-events": lambda: archive("samples/1.json", b"{},", 900, b'{"events": [', "_journal/start.json"),
    "zip-of-zips": lambda: tables.zipped(
        {f"{at}.zip": archive("a.json", b" ", 15, RECORD) for at in range(400)}
    ),
    "zip-of-parquet": lambda: tables.zipped(
        {f"{at}.parquet": tables.parquet([["model", "question", "answer"], "mqa"]) for at in range(500)}
    ),
    "wide-table": lambda: packed(
        b"question," + ",".join(f"gpt-{at}" for at in range(50)).encode() + b"\n", b"Why?\n", 10
    ),
}
EXPORTS: dict[str, Callable[[], bytes]] = {
    "resources-protobuf": lambda: packed(b"", b"\n\0", 15),
    "events-protobuf": lambda: gzip.compress(within(0x0A, 0x12, 0x12, body=b"\x5a\0" * 7 * MIB)),
    "resources-json": lambda: packed(b'{"resourceSpans": [', b"{},", 15, b"{}]}"),
    "events-json": lambda: packed(EVENTS, b"{},", 15, b"{}]}]}]}]}"),
}


async def send(name: str, folder: Path) -> None:
    async def body() -> AsyncIterator[bytes]:
        with (folder / "input").open("rb") as file:
            while piece := file.read(1 << 16):
                yield piece

    async with opened(Settings(data_dir=folder / "data")) as database:
        before, start, outcome = psutil.Process().memory_info().rss, time.process_time(), "taken"
        try:
            if name in FILES:
                kind: uploads.Kind = "questions" if name.endswith("questions") else "answers"
                await uploads.take(database, "default", kind, "input", body())
            else:
                media_type = otlp.JSON if name.endswith("json") else otlp.PROTOBUF
                otlp.read((folder / "input").read_bytes(), media_type, "gzip")
        except (WorldviewError, MemoryError) as error:
            outcome = type(error).__name__
        rise = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before) / MIB
        stored = sum(each.stat().st_size for each in (folder / "data").iterdir()) / MIB
        # Some formats are decoded by a process of their own, which starts as a copy of this one.
        child = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = time.process_time() - start + child.ru_utime + child.ru_stime
        print(
            f"{outcome} | {seconds:.1f} | {rise:.0f} | {child.ru_maxrss / 1024:.0f} | {stored:.0f} |",
            flush=True,
        )


def capped(name: str, folder: Path, seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (3072 * MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
    asyncio.run(send(name, folder))


def write(name: str, folder: Path) -> None:
    size = (folder / "input").write_bytes((FILES | EXPORTS)[name]())
    print(f"| {name} | {size / 1000:,.0f} | ", end="", flush=True)


def measure(name: str, seconds: int) -> None:
    with TemporaryDirectory() as folder:
        # Making an input takes memory, which must not count toward the peak.
        for step, more in ((write, ()), (capped, (seconds,))):
            process = multiprocessing.Process(target=step, args=(name, Path(folder), *more))
            process.start()
            process.join()
        if process.exitcode:
            print("stopped at the cap | | | | |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", choices=FILES | EXPORTS, action="append")
    parser.add_argument("--seconds", type=int, default=20, help="the cap on processor time")
    arguments = parser.parse_args()
    print(
        "| Input | kB | Outcome | Processor, s | Rise in memory, MiB | Converter, MiB | Store, MiB |",
        flush=True,
    )
    print("|---" * 7 + "|", flush=True)
    for each in arguments.input or FILES | EXPORTS:
        measure(each, arguments.seconds)
