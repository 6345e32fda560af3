"""Results and findings, at most a screenful of each."""

import polars as pl

from statujian.cli.terminal import say, show_table
from statujian.domain.level import Level
from statujian.domain.tables import Table
from statujian.language import Language, Text
from statujian.storage.folder import Day
from statujian.storage.tables import scan

MOST_ROWS = 40
MOST_EXAMPLES = 18

LABELS = ("sekolah", "kelas", "mapel", "ujian")
FIGURES = {
    "jumlah_siswa": Text(id="siswa", en="pupils"),
    "rata_nilai": Text(id="rata-rata", en="mean"),
    "terendah": Text(id="terendah", en="lowest"),
    "tertinggi": Text(id="tertinggi", en="highest"),
    "persen_tuntas": Text(id="% tuntas", en="% passed"),
    "persen_hadir": Text(id="% hadir", en="% present"),
}
MORE = Text(id="… dan {count} lagi", en="… and {count} more")
ROW = Text(id="baris {row}", en="row {row}")
PUBLISHED = Text(
    id="{day}, kiriman {number}: hasilnya ada di {folder}", en="{day}, delivery {number}: results in {folder}"
)


def show_publication(day: Day) -> None:
    """The most detailed summary that fits on a screen."""
    if not (delivery := day.publication()):
        return
    language = delivery.settings.language
    levels = [scan(delivery, table) for table in (Table.BY_CLASS, Table.BY_SCHOOL, Table.OVERALL)]
    fitting = (rows for rows in levels if rows.select(pl.len()).collect().item() <= MOST_ROWS)
    summary = next(fitting, levels[-1]).collect()
    labels = [name for name in LABELS if name in summary and (summary[name] != "").any()]
    figures = [header(language) for header in FIGURES.values()]
    show_table([*labels, *figures], summary.head(MOST_ROWS).select(*labels, *FIGURES).iter_rows(), numeric=figures)
    if summary.height > MOST_ROWS:
        say(MORE(language, count=summary.height - MOST_ROWS))
    say(PUBLISHED(language, day=day, number=delivery.number, folder=day.exported), "green")


def show_findings(findings: pl.LazyFrame, language: Language) -> None:
    """Grouped by rule, errors first."""
    rules = findings.group_by("tingkat", "aturan").len().sort("tingkat", "aturan").collect()
    examples_each = max(1, MOST_EXAMPLES // max(1, rules.height))
    for level, rule, count in rules.iter_rows():
        say(f"{level}: {rule} ({count})", "bold red" if level == Level.ERROR else "bold yellow")
        for finding in findings.filter(aturan=rule, tingkat=level).head(examples_each).collect().iter_rows(named=True):
            row = finding["baris"] and ROW(language, row=finding["baris"])
            content = finding["isi"] and f'"{finding["isi"]}"'
            place = (finding["berkas"] or finding["sekolah"], finding["lembar"], row, finding["kolom"], content)
            say(f"  {', '.join(filter(None, place))}: {finding['pesan']}")
        if count > examples_each:
            say(f"  {MORE(language, count=count - examples_each)}")
