"""`why` on indexes with many like releases, and with long chains."""

from harness.mirror import INDEX
from harness.wheels import wheel

PINS = "pins/nightly-cu130.txt"


def add_nightlies(mirror, upstream, tmp_path, nights):
    upstream.add("cublas", "13")
    for number in range(nights // 10):
        upstream.add("cudnn", f"9.{number}", ["cublas"])
    wheels = [
        wheel("torch", f"2.0.dev{night}", ["cublas==13", f"cudnn==9.{night // 10}"]).save(tmp_path)
        for night in range(nights)
    ]
    mirror.indexes[INDEX] = {}
    mirror.run("add", INDEX, *wheels[:-1])
    mirror.run("add", INDEX, wheels[-1])


def test_like_chains_are_drawn_as_one(mirror, upstream, tmp_path):
    add_nightlies(mirror, upstream, tmp_path, 60)
    nightlies = "torch 2.0.dev0 to 2.0.dev59 (60 releases)"
    arrival = (
        "no pin needs them; the oldest came with `add` in snapshot 1,"
        " and the newest came with `add` in snapshot 2"
    )
    assert mirror.run("why", INDEX, "cublas").stdout.splitlines() == [
        "cublas 13",
        "├─ cudnn 9.0 to 9.5 (6 releases) need cublas",
        f"│  └─ {nightlies} need cudnn==9.0 to cudnn==9.5",
        f"│     └─ {arrival}",
        f"└─ {nightlies} need cublas==13 (see above)",
    ]
    assert mirror.run("why", INDEX, "torch").stdout == f"{nightlies}\n└─ {arrival}\n"
    (release,) = mirror.json("why", INDEX, "cublas")["releases"]
    assert len(release["needed_by"]) == 66


def test_a_release_with_another_kind_of_chain_keeps_its_own_lines(mirror, upstream):
    upstream.add("lib", "1")
    for version in "12345":
        upstream.add("app", version, ["lib"])
    mirror.pin("app==1")
    mirror.sync()
    mirror.pin("app==2", "app==3", "app==4", "app==5")
    mirror.sync()
    assert mirror.run("why", INDEX, "lib").stdout.splitlines() == [
        "lib 1",
        "├─ app 2 to 5 (4 releases) need lib",
        f"│  └─ 4 pins, from {PINS}:1: app==2 to {PINS}:4: app==5",
        "└─ app 1 needs lib",
        "   └─ no pin needs it; it came with `sync` in snapshot 1",
    ]


def test_a_chain_too_long_to_draw_says_where_to_go_on(mirror, tmp_path):
    for number in range(410):
        wheel(f"p{number}", "1", [f"p{number + 1}"] * (number < 409)).save(tmp_path / "up")
    mirror.pin("p0")
    mirror.sync("--upstream", tmp_path / "up")
    last = mirror.run("why", INDEX, "p409").stdout.splitlines()[-1]
    assert last.strip() == "└─ p9 1 needs p10 (and so on; ask about it for the rest)"


def test_an_unpinned_wheel_is_shown_with_the_release_that_it_gets_by_itself(mirror, upstream):
    for version in "12":
        upstream.add("lib", version)
    upstream.add("free", "1", ["lib"])
    upstream.add("capped", "1", ["lib<2"])
    upstream.add("other", "1")
    for pin in ("free", "capped", "other"):
        mirror.pin(pin)
        mirror.sync()
    releases = mirror.json("why", INDEX, "lib")["releases"]
    users = {one["version"]: [user["project"] for user in one["needed_by"]] for one in releases}
    assert users == {"1": ["capped"], "2": ["free"]}
