import csv
import io
import shutil
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

import tensorhunt
from tensorhunt.campaign.config.loading import load_config
from tensorhunt.campaign.driver.journal import Journal
from tensorhunt.campaign.driver.reporter import Reporter
from tensorhunt.campaign.driver.state import CampaignState
from tensorhunt.compilers.trial import Target, Trial
from tensorhunt.dashboards.bundle.writing import write_bundle
from tensorhunt.dashboards.store.direct import read_directly
from tensorhunt.dashboards.store.listing import open_store, stored_bugs
from tensorhunt.dashboards.store.location import Location, TrackingError, redacted
from tensorhunt.dashboards.store.records import DESCRIPTION, Record, Sighting, pick
from tensorhunt.dashboards.store.server import HOST, serving
from tensorhunt.dashboards.store.sync import require_access
from tensorhunt.dashboards.store.tracking import BugStore, CampaignRun, Experiment
from tensorhunt.dashboards.table import exports
from tensorhunt.graphs.errors import UserError
from tensorhunt.triage.findings import Bug, make_finding
from tensorhunt.triage.registry import judge
from testkit.commands import free_port
from testkit.examples import known_case
from testkit.store import multiply

A, B = "a" * 16, "b" * 16


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("store") / "a home, 100%?"


@pytest.fixture
def experiment(folder, request):
    return Experiment(Location.resolve(None, f"it's {request.node.name}", folder), create=True)


@pytest.fixture
def store(experiment):
    return BugStore(experiment)


@pytest.fixture
def save(executor, store, tmp_path):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    found = Bug.unconfirmed(make_finding(executor, trial, judge(executor, trial)))

    def saved(campaign, hits, *signatures, version="1.32.0", **changes):
        confirmed = {"signatures": signatures, "doubt": "", "reproduced": (1, 1)}
        bug = replace(found, **confirmed, **changes) if signatures else found
        write_bundle(bug, tmp_path / campaign)
        return store.save(Sighting(campaign, tmp_path / campaign, hits, bug.signatures, [version]))

    return saved


def rows(store):
    return [record.row() for record in store.records()]


def test_a_bug_is_one_run_across_campaigns_and_signatures(store, save, folder):
    first = save("monday", 2, A)
    save("monday", 3, A)
    later = [save("tuesday", 4, B, A), save("friday", 1, B)]
    assert [(row.id, row.new) for row in (first, *later)] == [(A[:8], n == 0) for n in range(3)]
    assert [row.hits for row in rows(store)] == [8]
    assert pick(store.records(), B[:8]).id == A[:8]
    kept = {"artifacts", "mlflow.db", "originals", "own-bundles"}
    assert {path.name for path in folder.iterdir()} == kept


def test_campaigns_that_store_one_bug_at_once_leave_one_run(store, save):
    with ThreadPoolExecutor(4) as threads:
        for attempt in [threads.submit(save, f"c{n}", 1, A) for n in range(4)]:
            attempt.exception()  # its run may be merged under it
    for n in range(4):  # as each does when it ends
        save(f"c{n}", 1, A)
    assert [row.hits for row in rows(store)] == [4]


def test_a_suspect_that_is_confirmed_later_becomes_the_bug(store, save):
    assert save("monday", 1).doubt
    assert save("tuesday", 1, A).new
    assert [(row.doubt, row.hits) for row in rows(store)] == [("", 2)]


def test_bugs_of_one_pass_with_other_triggers_are_other_runs(store, save):
    save("first", 1, "c" * 20 + "-trigger", A)
    save("second", 1, "d" * 20 + "-trigger", A)
    save("third", 5, A)
    assert [(row.id, row.hits) for row in rows(store)] == [("c" * 8, 6), ("d" * 8, 1)]


def test_a_bug_of_an_earlier_release_is_recognized_without_a_trigger(store, save):
    save("first", 1, A)
    assert save("second", 1, "c" * 20 + "-trigger", A).id == A[:8]


def test_the_hits_of_a_duplicate_go_to_its_original_until_it_is_opened_again(store, save):
    save("first", 1, A), save("first", 1, B)
    store.mark(store.records()[1], "duplicate", duplicate_of=A[:8])
    assert save("second", 7, B).id == A[:8]
    store.mark(store.records()[1], "new")
    save("third", 2, B)
    assert [row.hits for row in rows(store)] == [8, 3]


def test_what_a_person_wrote_is_kept_even_when_a_better_bundle_comes(experiment, store, save):
    save("monday", 1, A)
    (record,) = store.records()
    edits = {"status": " Fixed", DESCRIPTION: "my notes", "culprit": "mine"}
    for key, value in edits.items():
        experiment.client.set_tag(record.run, key, value)
    assert save("tuesday", 1, A, minimal=True).status == "fixed"
    (record,) = store.records()
    assert record.tags.items() >= edits.items()
    assert record.summary["minimal"]


def test_a_link_that_a_person_gives_tops_the_description_that_they_wrote(experiment, store, save):
    save("monday", 1, A)
    experiment.client.set_tag(store.records()[0].run, DESCRIPTION, "my notes")
    for number in (1, 2):
        store.mark(store.records()[0], "reported", f"https://tracker.example/{number}")
    heading, notes = store.records()[0].tags[DESCRIPTION].split("\n\n")
    assert (heading.count("https://"), "example/2" in heading, notes) == (1, True, "my notes")


def test_a_hit_from_a_users_program_counts_for_a_bug_that_a_generator_found(
    experiment, store, executor, home
):
    case = replace(known_case("ort_divmul_int"), origin="dense")
    trial = Trial(case, Target.named("onnxruntime"))
    finding = make_finding(executor, trial, judge(executor, trial))
    state = CampaignState(Journal.create(home))
    state.start({"name": "night"})
    bug = replace(Bug.unconfirmed(finding), signatures=(A,), doubt="", reproduced=(1, 1))
    state.settle(state.open_finding(finding), bug)
    for maker in ("dense", "user"):
        state.hits.count_bug(bug.id, "1.32.0", {maker: 1})
        Reporter(experiment.location, state, load_config(None), []).finish([], interrupted=False)
        assert ("real program" in store.records()[0].tags["why"]) == (maker == "user")


def test_a_bug_that_recheck_found_fixed_regresses_in_that_release_but_not_an_older(store, save):
    save("monday", 1, A)
    assert store.conclude(store.records()[0], "fixed", "1.33.0")
    assert save("tuesday", 1, A, version="1.32.0").status == "fixed"
    assert save("friday", 1, A, version="1.33.0+dev").status == "regressed"


def test_a_deleted_bug_stays_away_until_a_later_campaign_finds_it(experiment, store, save):
    save("monday", 1, A)
    experiment.client.delete_run(store.records()[0].run)
    assert save("monday", 2, A) is None
    assert stored_bugs(experiment.location) == []
    assert save("tuesday", 1, A).new


def test_a_campaign_goes_on_when_its_run_is_deleted(experiment):
    run = CampaignRun(experiment, "monday", {"name": "night", "budget": {"time": 5}})
    (record,) = experiment.runs("tags.kind = 'campaign'")
    assert experiment.client.get_run(record.run).data.params["budget.time"] == "5"
    run.log(0, {"programs of/my ../../ort": 1}, {}, "")
    experiment.client.delete_run(record.run)
    run.log(1, {"bugs": 1}, {}, "")
    run.end(interrupted=False)
    assert experiment.runs("tags.kind = 'campaign'") == []


def test_more_than_a_page_of_bugs_is_read_alike_directly_and_by_mlflow(experiment, store, save):
    save("monday", 1, A)
    multiply(experiment.location.sqlite_file, store.records()[0].run, 1100)
    direct = [record.row() for record in stored_bugs(experiment.location)]
    assert len({row.id for row in direct}) == 1101
    assert direct == rows(store)
    with serving(experiment.location, port := free_port()):
        served = replace(experiment.location, uri=f"http://{HOST}:{port}")
        assert [record.row() for record in read_directly(served)] == direct
        with pytest.raises(UserError, match="there is no experiment"):
            stored_bugs(replace(served, experiment="a typing error"))


def test_a_bundle_is_fetched_by_the_start_of_its_id(store, save, tmp_path):
    save("monday", 1, "abcd" * 4)
    save("tuesday", 1, "abcd" + A[4:])
    archive = store.download(pick(store.records(), "ABCDAB"), tmp_path)
    assert archive.read_bytes() == (tmp_path / "monday/repro.zip").read_bytes()
    for unknown in ("ffff", "%", "' or '1", ""):
        with pytest.raises(UserError, match="no bug has the id"):
            pick(store.records(), unknown)
    with pytest.raises(UserError, match="give more of it"):
        pick(store.records(), "abcd")


def test_the_python_api_filters_as_the_command_does(experiment, store, save):
    save("monday", 1, A, culprit=("DivMulFusion",))
    save("tuesday", 5, B)
    store.mark(store.records()[1], "ignored")
    where = {"tracking_uri": experiment.location.uri, "experiment": experiment.location.experiment}
    assert tensorhunt.bugs(**where)[["id", "hits"]].values.tolist() == [[A[:8], 1], [B[:8], 5]]
    for wanted in ({"status": "NEW"}, {"search": "divmul"}, {"campaign": "monday", "op": ["mul"]}):
        assert list(tensorhunt.bugs(**wanted, **where).id) == [A[:8]]
    assert list(tensorhunt.bugs(compiler="tvm", **where).title) == []
    assert len(tensorhunt.bugs(status=None, search=None, **where)) == 2
    for mistyped in ({"compiler": "onnxrutime"}, {"campaign": "sunday"}):
        with pytest.raises(tensorhunt.UserError, match=next(iter(mistyped.values()))):
            tensorhunt.bugs(**mistyped, **where)
    with pytest.raises(tensorhunt.UserError, match="unknown status 'open'; choose from new"):
        tensorhunt.bugs(status="open", **where)


def test_text_stays_text_in_exports(save):
    row = replace(save("monday", 1, A), title='=HYPERLINK("x")\n| <b>\x1b[2J', status="@me")
    (cells,) = csv.DictReader(io.StringIO(exports.to_csv([row])))
    assert (cells["title"], cells["status"]) == ('\'=HYPERLINK("x")\\n| <b>\\x1b[2J', "'@me")
    assert r"\| &#60;b&#62;\\x1b" in exports.to_markdown([row]).splitlines()[2]


@pytest.mark.parametrize(
    "uri",
    [
        "https://me:secret@host/x",
        "postgresql://me:se/cr@et@host/db",
        "postgresql://me:my secret@host/db",
        "mssql+pyodbc://host/?odbc_connect=UID%3Dme%3BPWD%3Dsecret",
        "postgresql://host/db?user=me&password=secret",
        "https://host/?access_token=secret&x=1",
    ],
)
def test_credentials_are_taken_out_of_an_address(uri):
    assert "host" in redacted(uri)
    assert not any(part in redacted(uri) for part in ("secret", "se/", "et@"))


def test_a_dead_server_is_named_without_its_password(folder):
    uri = f"http://me:secret@127.0.0.1:{free_port()}"
    with pytest.raises(TrackingError, match="no answer") as raised:
        Experiment(Location.resolve(uri, None, folder), create=True)
    assert "secret" not in str(raised.value)


def test_a_password_where_the_port_belongs_is_refused_and_not_shown(folder):
    with pytest.raises(UserError, match="no valid host and port") as raised:
        Location.resolve("postgresql://me:secret/db", None, folder)
    assert "secret" not in str(raised.value)


def test_a_suspect_does_not_merge_two_bugs_that_share_its_symptom(store, save):
    for campaign, signatures in (("monday", [A]), ("tuesday", [B]), ("friday", [])):
        save(campaign, 1, *signatures)
    assert [(record.signatures, record.row().hits) for record in store.records()] == [
        ([A], 2),
        ([B], 1),
    ]


def test_a_bug_does_not_inherit_what_a_person_made_of_a_suspect(store, save):
    save("monday", 1)
    store.mark(store.records()[0], "ignored")
    found = save("tuesday", 1, A)
    assert (found.status, found.new, len(store.records())) == ("new", True, 2)


def test_a_suspect_that_a_person_has_edited_is_kept_and_a_deleted_one_stays_away(
    experiment, store, save
):
    save("monday", 1)
    (record,) = store.records()
    experiment.client.set_tag(record.run, DESCRIPTION, "my notes")
    store.withdraw("monday", [])
    assert len(store.records()) == 1
    experiment.client.delete_run(record.run)
    assert save("monday", 2) is None


def test_only_a_release_that_can_tell_changes_a_status(store, save):
    def after(change, *arguments):
        return change(store.records()[0], *arguments)

    save("monday", 1, A)
    store.conclude(store.records()[0], "regressed", "1.40.0")
    assert store.records()[0].bad_versions == ["1.40.0"]
    save("tuesday", 1, A, version="1.41.0.dev20260102")
    save("friday", 1, A, version="1.41.0.dev20260101")
    assert store.records()[0].bad_versions == ["1.41.0.dev20260102"]
    store.conclude(store.records()[0], "fixed", "1.20.0")
    store.mark(store.records()[0], "fixed")
    assert [after(Record.status_after_failure, [v]) for v in ("1.32.0", "1.33.0")] == [
        "fixed",
        "regressed",
    ]


def test_two_entries_of_a_campaign_that_the_store_knows_as_one_add_up(
    experiment, store, save, executor, home
):
    save("monday", 1, A, B)
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    finding, state = (
        make_finding(executor, trial, judge(executor, trial)),
        CampaignState(Journal.create(home)),
    )
    state.start({"name": "tuesday"})
    for signature, hits in ((A, 499), (B, 19)):
        bug = replace(Bug.unconfirmed(finding), doubt="", reproduced=(1, 1))
        state.settle(state.open_finding(finding), replace(bug, signatures=(signature,)))
        state.hits.count_bug(signature[:8], "1.32.0", {"dense": hits})
    (row,) = Reporter(experiment.location, state, load_config(None), []).finish(
        [], interrupted=False
    )
    assert row.hits == store.records()[0].hits[state.journal.id] > 499 + 19


@pytest.mark.parametrize(
    "suspect",
    [
        {"doubt": "it did not happen again in 5 runs"},
        {"doubt": "it passes in a fresh process", "signatures": (A,), "reproduced": (0, 5)},
    ],
)
def test_a_suspect_is_upgraded_when_a_later_hit_of_its_campaign_confirms_it(
    experiment, store, executor, home, suspect
):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    finding = make_finding(executor, trial, judge(executor, trial))
    state = CampaignState(Journal.create(home))
    state.start({"name": "night"})
    confirmed = {"doubt": "", "signatures": (A,), "reproduced": (1, 1)}
    for changes in (suspect, confirmed):
        state.settle(state.open_finding(finding), replace(Bug.unconfirmed(finding), **changes))
        reporter = Reporter(experiment.location, state, load_config(None), [])
        listed = reporter.finish([], interrupted=False)
        assert [row.doubt for row in (*listed, *rows(store))] == [changes["doubt"]] * 2
    assert [bug.doubt for bug in state.bugs.values()] == [""]
    assert pick(store.records(), A).signatures == [A]


def test_a_suspect_stays_stored_when_a_finding_of_another_symptom_improves_on_it(
    experiment, store, executor, home
):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    first = make_finding(executor, trial, judge(executor, trial))
    state = CampaignState(Journal.create(home))
    state.start({"name": "night"})
    for finding, runs in ((first, 0), (replace(first, symptom="another"), 5)):
        bug = replace(Bug.unconfirmed(finding), signatures=(A,), reproduced=(0, runs))
        state.settle(state.open_finding(finding), bug)
        Reporter(experiment.location, state, load_config(None), []).finish([], interrupted=False)
    assert [row.id for row in rows(store)] == [A[:8]]


def test_a_store_that_has_moved_still_gives_its_bundles(experiment, store, save, folder, tmp_path):
    save("monday", 1, A)
    moved = shutil.copytree(folder, tmp_path / "moved")
    shutil.rmtree(folder / "artifacts" / store.records()[0].run)
    place = Location.resolve(
        f"sqlite:///{moved}/mlflow.db?timeout=30", experiment.location.experiment, moved
    )
    assert zipfile.is_zipfile(open_store(place).download(stored_bugs(place)[0], tmp_path))


def test_reading_lays_out_no_store_in_another_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as database:
        database.execute("CREATE TABLE mine (x)")
    before = (tmp_path / "mine.db").read_bytes()
    for uri in (f"sqlite:///{tmp_path}/mine.db", f"sqlite+pysqlite:///{tmp_path}/typo.db"):
        with pytest.raises(UserError, match="nothing is stored"):
            stored_bugs(Location.resolve(uri, None, tmp_path))
    assert [path.read_bytes() for path in tmp_path.glob("*.db")] == [before]


def test_a_port_or_a_databricks_profile_is_no_password(folder):
    assert Location.resolve("databricks://scope:prefix", None, folder).is_server
    assert redacted(said := "http://host:5000 refused me@example.org") == said


def test_a_home_that_has_moved_keeps_old_and_new_artifacts_in_itself(executor, tmp_path):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    found = Bug.unconfirmed(make_finding(executor, trial, judge(executor, trial)))
    old, new = tmp_path / "old", tmp_path / "new, 100%"
    for home, signature in ((old, A), (new, B)):
        bug = replace(found, signatures=(signature,), doubt="", reproduced=(1, 1))
        write_bundle(bug, tmp_path / signature)
        experiment = Experiment(Location.resolve(None, None, home), create=True)
        BugStore(experiment).save(Sighting("night", tmp_path / signature, 1, bug.signatures))
        if home is old:
            old.rename(new)
    runs = [record.run for record in BugStore(experiment).records()]
    assert len(runs) == 2 and not old.exists()
    assert all("repro.zip" in [f.path for f in experiment.client.list_artifacts(r)] for r in runs)


def test_a_bug_that_cannot_be_stored_holds_up_no_other(experiment, store, executor, home):
    trial = Trial(known_case("ort_divmul_int"), Target.named("onnxruntime"))
    finding = make_finding(executor, trial, judge(executor, trial))
    state = CampaignState(Journal.create(home))
    state.start({"name": "night"})
    for signature in (A, B):
        bug = replace(
            Bug.unconfirmed(finding), signatures=(signature,), doubt="", reproduced=(1, 1)
        )
        state.settle(state.open_finding(finding), bug)
    (state.bundles.path / A[:8] / "bug.json").write_text("{")
    reporter = Reporter(experiment.location, state, load_config(None), [])
    reporter.finish([], interrupted=False)
    assert [row.id for row in rows(store)] == [B[:8]]
    assert reporter.sync.problem.startswith(f"bug {A[:8]}: ")


def test_a_refusal_at_the_start_is_told_from_an_outage(tmp_path, monkeypatch):
    port = free_port()
    remote = Location.resolve(f"http://{HOST}:{port}", None, tmp_path)
    require_access(remote)
    monkeypatch.setenv("MLFLOW_SERVER_ALLOWED_HOSTS", "mlflow.example")
    local = Location.resolve(None, None, tmp_path)
    with serving(local, port), pytest.raises(TrackingError, match="--allowed-hosts"):
        require_access(remote)
