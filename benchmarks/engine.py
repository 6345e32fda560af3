"""`statujian run` on a district, beside the same job in pandas and pandera. Then ten times the rows."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.measure import Cost, cost_of, statujian
from statujian.sample import REFERENCE_DAY
from statujian.sample.generated import Size, write_delivery
from statujian.storage.folder import DataFolder, Day

SCHOOLS = 2084
ROUNDS = 5
LARGE_ROUNDS = 3
PEER = Path(__file__).parent / "peers" / "with_pandas.py"
# The peer keeps four decimals, and statujian rounds to these.
DECIMALS = {"jumlah_nilai": 0, "rata_nilai": 1, "q1": 2, "q3": 2, "simpangan_baku": 2, "persen_hadir": 0}


def district(root: Path, schools: int) -> Day:
    """Each school has 2,400 scores and as many attendance rows."""
    day = DataFolder(root).day(REFERENCE_DAY)
    size = Size(schools=schools, classes=20, pupils=30, subjects=4, attendance_days=4)
    write_delivery(day.inbox, day.date, size, seed=schools, folders=False)
    (day.inbox / "suhu.csv").unlink()  # the peer reads none
    return day


def reordered(day: Day) -> Day:
    """As harder exports come: national numbers, scores by subject and name, and attendance by date."""
    school = pl.col("sekolah").rle_id().cast(pl.Int64)
    national = (school * 1000 + pl.col("nis")) * 7919 % 10_000_019 + 3_000_000_000
    for name, order in (("nilai", (school, "mapel", "kelas", "nama")), ("kehadiran", ("tanggal", school, "nis"))):
        path = day.inbox / f"{name}.csv"
        pl.read_csv(path.read_bytes()).with_columns(nis=national).sort(order).write_csv(path)
    return day


def run_afresh(day: Day) -> Cost:
    for folder in (day.archive, day.ingested, day.processed, day.exported):
        shutil.rmtree(folder, ignore_errors=True)
    return statujian("run", day, "--data", day.folder.root)


def require_same_answer(ours: Path, theirs: Path) -> None:
    for name, keys in (("ringkasan_kelas", ["sekolah", "kelas", "mapel"]), ("ringkasan_umum", ["mapel"])):
        left, right = (pl.read_csv(folder / f"{name}.csv").sort(keys) for folder in (ours, theirs))
        for column, decimals in DECIMALS.items():
            if not ((left[column] - right[column]).abs() <= 0.5 * 10**-decimals + 1e-4).all():
                sys.exit(f"{name}: {column} differs from the peer's")
    keys = ["sekolah", "nis", "mapel"]
    left, right = (pl.read_csv(f / "siswa.csv").sort(keys).select("peringkat", "predikat") for f in (ours, theirs))
    if not left.equals(right):
        sys.exit("siswa: ranks or grades differ from the peer's")


def race(title: str, day: Day, out: Path) -> Cost:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        shutil.rmtree(out, ignore_errors=True)
        theirs.append(cost_of(sys.executable, PEER, day.inbox, out))
        ours.append(run_afresh(day))
    require_same_answer(day.exported, out)
    own, peer = Cost.median(ours), Cost.median(theirs)
    print(f"{title}: statujian {own}; pandas and pandera {peer}")
    print(f"  {peer.seconds / own.seconds:.1f}× the speed in {own.megabytes / peer.megabytes:.2f}× the memory")
    return own


def main() -> None:
    with TemporaryDirectory() as scratch:
        day, out = district(Path(scratch, "data"), SCHOOLS), Path(scratch, "peer")
        usual = race("5M + 5M rows", day, out)
        race("The same, reordered", reordered(day), out)
    with TemporaryDirectory() as scratch:
        day = district(Path(scratch), 10 * SCHOOLS)
        large = Cost.median([run_afresh(day) for _ in range(LARGE_ROUNDS)])
    print(f"50M + 50M rows: statujian {large}, {large.seconds / usual.seconds:.1f}× the time of 5M")


if __name__ == "__main__":
    main()
