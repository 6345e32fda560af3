import asyncio
import re
import zipfile
from io import BytesIO

import pytest

from statujian.storage.handins import HandIns
from statujian.web.guard import LARGEST_BODY
from tests.support import DAY, contents
from tests.unit.web.office import BASE, HEADER, TEACHERS_ONLY, every_route, hand_in, lines, text

MELATI_FILE = "SMP Melati/nilai rahasia.csv"
MELATI_SECRETS = re.compile(r"(?i)melati|rahasia|\bwati|zulfikar|\b77123|antropologi|\b13\.37\b")


def melati(score):
    return lines(f"{HEADER},mapel", *[f"77123,Zulfikar,7A,{score},Antropologi"] * 2)


@pytest.fixture
def district(desk, visit):
    """Melati has a published day with a warning, a correction and a kept file. Gives that file's digest."""
    desk.configure('language = "en"', "[report]", 'expected_schools = ["SMP Kenanga", "SMP Melati", "SD Melati"]')
    hand_in(visit("kenanga"), {"nilai.csv": lines(HEADER, "1,Ali,7A,80")})
    hand_in(visit("melati"), {"rahasia.csv": melati(50)})
    old = HandIns(desk.run().day).identify(MELATI_FILE).sha256
    assert hand_in(visit("melati"), {"rahasia.csv": melati(13.37)}, replaces_0=old).status_code == 200
    desk.run()
    return old


def send(client, method, address, desk):
    if method == "GET":
        return client.get(address, params={"name": MELATI_FILE})
    digest = HandIns(desk.day).identify(MELATI_FILE).sha256
    fields = {"day": str(DAY), "school": "SMP Melati", "name": MELATI_FILE, "sha256": digest}
    return client.request(method, address, data=fields, files={"files": ("7B.csv", lines(HEADER, "5,Eka,7B,1"))})


def everything_in(response):
    if response.content.startswith(b"PK"):
        with zipfile.ZipFile(BytesIO(response.content)) as book:
            return " ".join(book.read(name).decode(errors="ignore") for name in book.namelist())
    return f"{response.headers} {response.text}"


def test_every_route_as_every_kind_of_visitor(desk, visit, district):
    requests, before = list(every_route(DAY, district)), contents(desk.day.inbox)
    assert len(requests) > 20
    for template, method, address in requests:
        answers = {who: send(visit(who), method, address, desk) for who in (None, "stranger", "viewer", "kenanga")}
        assert answers[None].status_code == (303 if method == "GET" else 401), address
        assert answers["stranger"].status_code == 403, address
        assert answers["viewer"].status_code == (403 if template in TEACHERS_ONLY else 200), address
        aimed_at_melati = template in TEACHERS_ONLY and (template, method) != ("/hand-in", "GET")
        assert answers["kenanga"].status_code in ((403, 404) if aimed_at_melati else (200,)), address
        for who in (None, "stranger", "kenanga"):
            assert not MELATI_SECRETS.search(everything_in(answers[who])), (who, address)
    assert contents(desk.day.inbox) == before

    seen = ""
    for _, method, address in sorted(requests, key=lambda request: request[1]):  # withdrawing comes last
        answer = send(visit("melati"), method, address, desk)
        assert answer.status_code in (200, 303), address
        seen += everything_in(answer)
    assert len({secret.lower() for secret in MELATI_SECRETS.findall(seen)}) == 7


def test_an_address_that_does_not_exist_needs_a_sign_in_too(visit):
    assert visit().get("/later").headers["location"] == "/login?next=%2Fstatujian%2Flater"


@pytest.mark.usefixtures("district")
def test_no_parameter_reaches_an_unlisted_file(visit):
    for address in (
        f"/days/{DAY}/downloads/ringkasan_umum.csv",
        f"/days/{DAY}/downloads/ringkasan.json",
        f"/days/{DAY}/downloads/publik.csv",
        f"/days/{DAY}/downloads/siswa.csv?school=SMP Melati",
        f"/days/{DAY}/report?school=SMP Melati",
        f"/days/{DAY}/downloads/..%2F..%2Fkeadaan.json",
        f"/days/{DAY}/file?name=SMP Kenanga/../{MELATI_FILE}",
        f"/days/{DAY}/file?name=../../settings.toml",
        f"/days/{DAY}/kept/daftar.json",
        "/days/..%2F..",
        "/static/..%2Fapp.py",
    ):
        assert visit("kenanga").get(address).status_code == 404, address


@pytest.mark.usefixtures("district")
def test_the_office_can_read_one_schools_report(visit):
    assert "/report?school=SMP+Melati" in visit("viewer").get(f"/days/{DAY}?school=SMP Melati").text
    pupils = visit("viewer").get(f"/days/{DAY}/downloads/siswa.csv?school=SMP Melati").text
    assert ("Zulfikar" in pupils, "Ali" in pupils) == (True, False)


@pytest.mark.usefixtures("district")
def test_the_office_downloads_the_pupils_as_they_were_published(desk, visit):
    published = (desk.day.exported / "siswa.csv").read_bytes()
    (desk.day.exported / "siswa.csv").write_text("edited")
    assert "downloads/siswa.csv" in visit("viewer").get(f"/days/{DAY}").text
    assert visit("viewer").get(f"/days/{DAY}/downloads/siswa.csv").content == published


def test_a_school_cannot_write_rows_for_another(desk, visit):
    rows = lines(f"{HEADER},sekolah", "1,Ali,7A,80,SMP Kenanga", "2,Budi,7A,0,SMP Melati")
    assert hand_in(visit("kenanga"), {"nilai.csv": rows}).status_code == 422
    assert contents(desk.day.inbox) == {}


def test_another_schools_day_looks_like_no_day(desk, visit):
    yusuf = visit("kenanga")
    before = [yusuf.get(address).text for address in ("/", f"/days/{DAY}")]
    desk.save(MELATI_FILE, HEADER, "1,Ali,7A,80").run()
    assert [yusuf.get(address).text for address in ("/", f"/days/{DAY}")] == before


@pytest.mark.usefixtures("district")
def test_another_schools_trouble_changes_nothing_that_a_school_sees(desk, visit):
    def seen():
        tabs = (f"/days/{DAY}{tab}" for tab in ("", "/findings", "/files", "/history"))
        return [text(visit("kenanga").get(address)) for address in ("/", *tabs)]

    before = seen()
    desk.save(MELATI_FILE, HEADER, "77123,Zulfikar,7A,900")
    assert seen() == before
    desk.run()
    assert seen() == before
    assert "Held" in text(visit("melati").get("/"))


def test_the_offices_file_for_all_schools_shows_each_only_its_own(desk, visit):
    desk.save("nilai.csv", f"{HEADER},sekolah", "1,Ali,7A,80,SMP Kenanga", "77123,Zulfikar,7A,50,SMP Melati").run()
    yusuf = visit("kenanga")
    assert "80.0" in text(yusuf.get("/"))
    assert yusuf.get(f"/days/{DAY}/file", params={"name": "nilai.csv"}).status_code == 404

    desk.save("nilai.csv", f"{HEADER},sekolah", "1,Ali,7A,80,SMP Kenanga", "77123,Zulfikar,7A,500,SMP Melati")
    answer = hand_in(yusuf, {"nilai.csv": lines(HEADER, "1,Ali,7A,81")})
    assert answer.status_code == 422
    assert not MELATI_SECRETS.search(answer.text)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://testserver"}, 200),
        ({"Origin": "https://testserver"}, 200),  # behind a proxy that ends TLS
        ({"Origin": "https://nilai.example", "Sec-Fetch-Site": "same-origin"}, 200),  # and one that changes Host
        ({"Origin": "http://testserver:81"}, 403),
        ({"Origin": "https://other.example", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "null", "Sec-Fetch-Site": "cross-site"}, 403),  # a sandboxed report
        ({}, 403),
    ],
)
def test_a_write_must_come_from_the_pages(visit, headers, status):
    sari = visit("sari")
    del sari.headers["Origin"]
    sari.headers.update(headers)
    assert hand_in(sari, {"nilai.csv": lines(HEADER, "1,Ali,7A,80")}).status_code == status


@pytest.mark.parametrize(("declared", "most_read"), [([], LARGEST_BODY), ([(b"content-length", b"9" * 12)], 0)])
def test_an_endless_upload_is_cut_off_at_the_limit(apps, declared, most_read):
    block, read, statuses = b"x" * 1_000_000, 0, []
    opening = b'--b\r\nContent-Disposition: form-data; name="files"; filename="nilai.csv"\r\n\r\n'

    async def receive():
        nonlocal read
        read += len(block)
        return {"type": "http.request", "body": opening + block if read == len(block) else block, "more_body": True}

    async def record(message):
        statuses.append(message.get("status"))

    headers = [(b"cookie", b"who=sari"), (b"sec-fetch-site", b"same-origin"), *declared]
    headers.append((b"content-type", b"multipart/form-data; boundary=b"))
    scope = {"type": "http", "method": "POST", "path": f"{BASE}/hand-in", "query_string": b"", "headers": headers}
    asyncio.run(apps[0](scope, receive, record))
    assert (statuses[0], read) == (413, most_read)


@pytest.mark.usefixtures("district")
def test_a_report_has_no_origin_and_no_network(visit):
    for address in (f"/days/{DAY}/report", f"/days/{DAY}/downloads/laporan.html", "/sample/report"):
        policy = visit("viewer").get(address).headers["content-security-policy"]
        assert policy.startswith("sandbox ")
        assert "allow-same-origin" not in policy
        assert "default-src 'none'" in policy
