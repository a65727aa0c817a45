"""The arithmetic of the tables and the chart."""

import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import chart, tables
from harness.catalog import OURS, TENFOLD, USUAL
from harness.results import Cell, Row, Run, merge
from harness.worker import Failure


def row(workload: str, ours: float, theirs: float, size: str = USUAL, rss: float = 20) -> Row:
    return Row(workload, size, 1, {OURS: Cell([ours], [0], rss), "torch": Cell([theirs], [], 500)}, peak_gflops=100)


def run(*rows: Row) -> Run:
    return Run("a processor", {}, "", ["peer"], 0.3, 0, list(rows))


class Tables(unittest.TestCase):
    def test_a_near_miss_reads_as_a_miss(self) -> None:
        lines = [tables.comparison(row("mlp", 1000, theirs)) for theirs in (1200, 1199, 999)]
        verdicts = [(line["Ratio"], line["Met"]) for line in lines]
        self.assertEqual(verdicts, [("1.20", "yes"), ("1.19", "no"), ("0.99", "**no, slower**")])

    def test_generation_is_in_tokens_a_second(self) -> None:
        line = tables.comparison(row("gpt2_generate", 4e8, 5e8))
        self.assertEqual((line["Ours"], line["Theirs"], line["Ratio"]), ("50.0 tokens/s", "40.0 tokens/s", "1.25"))

    def test_growth_is_ours_alone(self) -> None:
        (line,) = tables.growth([row("cnn", 10, 1), row("cnn", 95, 1, TENFOLD, rss=70), row("mlp", 1, 1, TENFOLD)])
        self.assertEqual((line["Workload"], line["Time"], line["Peak RSS"]), ("`cnn`", "9.50x", "3.50x"))

    def test_the_share_of_the_peak_counts_no_gradient_of_the_input(self) -> None:
        # Two products of 128x784x512, and three each of 128x512x256 and 128x256x10, are 308,150,272 operations.
        line = tables.share_of_peak(row("mlp", 4e6, 8e6))
        self.assertEqual((line["Our GFLOP/s"], line["Our share"], line["Fastest peer's share"]), ("77.0", "77%", "39%"))

    def test_the_notes_name_the_peers_that_did_not_run(self) -> None:
        notes = tables.notes([row("mlp", 1, 1), row("resnet_infer", 1, 1)])
        self.assertIn("- Run without torch-compile, jax, candle, dfdx, burn (`mlp`)\n", notes)


class Files(unittest.TestCase):
    def test_a_later_row_replaces_an_earlier_one(self) -> None:
        rows = merge([run(row("cnn", 1, 2), row("mlp", 1, 3)), run(row("cnn", 1, 5), row("tiny_mlp", 1, 7))])
        self.assertEqual([(r.workload, r.ratio) for r in rows], [("tiny_mlp", 7), ("mlp", 3), ("cnn", 5)])

    def test_a_saved_run_loads_and_another_file_is_refused(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path, saved = Path(folder) / "results.json", run(row("mlp", 1, 2))
            saved.save(path)
            self.assertEqual(Run.load(path), saved)
            for text in ["", "[]", '{"rows": [{}]}', path.read_text().replace("mlp", "rnn")]:
                path.write_text(text)
                with self.assertRaisesRegex(Failure, "results.json does not hold the results of a run"):
                    Run.load(path)


class Chart(unittest.TestCase):
    def test_a_loss_goes_left_of_one_and_a_win_right(self) -> None:
        drawing = ElementTree.fromstring(chart.draw([row("mlp", 2, 1), row("cnn", 1, 4), row("tiny_mlp", 1, 2)]))
        # The legend comes first, so the last box of each style is the bar.
        spans = {box.get("class"): box.attrib for box in drawing.iterfind("{*}rect")}
        one, doubling = float(spans["par"]["x"]) + 0.5, float(spans["missed"]["width"])
        for style, start, doublings in [("lost", one - doubling, 1), ("missed", one, 1), ("met", one, 2)]:
            self.assertAlmostEqual(float(spans[style]["x"]), start, delta=0.2)
            self.assertAlmostEqual(float(spans[style]["width"]), doublings * doubling, delta=0.2)
