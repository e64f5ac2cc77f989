"""A sum of doubles over a moving window depends on the values in its frame, and on nothing else."""
import math
import random

from harness import EbbTest, for_seeds

SCRIPT = """
    DEFINE SOURCE T COLUMNS[x DOUBLE]; END
    IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES
    DEFINE {kind} DATASET D ROWSOURCE T; THIS = T[id];
        THIS[total] = SUM({distinct} T.x) OVER (ORDER BY T.id ROWS BETWEEN 40 PRECEDING AND CURRENT ROW);
        THIS[mean] = AVG(T.x) OVER (ORDER BY T.id RANGE BETWEEN 40 PRECEDING AND CURRENT ROW);
        PRIMARYKEY[id];
    END"""


@for_seeds(4)
class MovingSums(EbbTest):
    def load_values(self, values, first=0, **options):
        lines = [f"{number},{'' if x is None else repr(x)}" for number, x in enumerate(values)]
        self.load(T=" | ".join(["id,x", *lines[first:]]), **options)

    def check_a_row_outside_the_frame_changes_nothing(self, seed):
        rng, distinct = random.Random(seed), seed % 2
        sizes = [(-3, 9), (-40, 25), (-323, -28), (17, 300)][seed % 4]
        values = [rng.uniform(-1, 1) * 10.0 ** rng.randint(*sizes) for _ in range(150)]
        values = [rng.choice([x, x, x, x, 0.0, None, values[number - 1]]) for number, x in enumerate(values)] * 2
        self.script(SCRIPT.format(kind="", distinct="DISTINCT" * distinct))
        self.load_values(values)
        for number, total in self.rows("SELECT id, total FROM D"):
            frame = [x for x in values[max(0, int(number) - 40):int(number) + 1] if x is not None]
            if frame:
                self.assertAlmostEqual(float(total), math.fsum(set(frame) if distinct else frame),
                                       delta=1e-15 * sum(map(abs, frame)))
        self.load_values(values, first=3)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run = 2 AND table_name = 'D' AND key::INT > 42", "0")

    def test_any_client_reads_it_from_a_view(self):
        self.script(SCRIPT.format(kind="PRIVATE", distinct=""))
        self.load_values([None, 0.0, 0.1, 0.2, 1e300, -1e300])
        self.assert_rows("SELECT total FROM ebb_data._private_D ORDER BY id",
                         " | 0.0 | 0.1 | 0.30000000000000004 | 1e+300 | 0.30000000000000004")

    def test_the_ends_of_the_range(self):
        self.script(SCRIPT.format(kind="", distinct=""))
        self.load_values([5e-324, 5e-324, 1.7976931348623157e308])
        self.assert_rows("SELECT total FROM D ORDER BY id", "5e-324 | 1e-323 | 1.7976931348623157e+308")
        self.load_values([1e308, 1e308, 0.0], status=1, says="too large for a DOUBLE")
