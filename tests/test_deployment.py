"""Installs, SLURM, conda and a full disk. These need a package index, or root: run them with -m deployment."""

import os
import shutil
import subprocess
import sys

import pytest
from support import DATA, ROOT, STUDY, TABLES, study, tables

pytestmark = pytest.mark.deployment
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="mounting needs root")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@needs_root
@pytest.mark.skipif(not shutil.which("slurmctld"), reason="SLURM is not installed")
def test_slurm_gives_the_local_tables(tmp_path):
    target = TABLES.replace("native", "lme4")
    options = [
        "--profile",
        "workflow/profiles/slurm",
        "--slurm-status-command",
        "squeue",
        "--slurm-init-seconds-before-status-checks",
        "2",
    ]
    on_slurm = ["bash", str(ROOT / "tests/with-slurm.sh"), "timeout", "-s", "KILL", "600", *STUDY]
    output = study(tmp_path / "cluster", target, *options, command=on_slurm)
    assert output.count("has been submitted with SLURM jobid") == 8
    study(tmp_path / "local", target)
    assert tables(tmp_path / "cluster", "lme4") == tables(tmp_path / "local", "lme4")


@needs_root
def test_a_full_disk_then_the_tables_of_an_undisturbed_run(tmp_path):
    changes, disk = {"examinees": 4000}, tmp_path / "disk"
    disk.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=700k", "tmpfs", disk)
    try:
        assert "No space left on device" in study(disk, TABLES, changes=changes, fails=True)
        run("mount", "-o", "remount,size=100m", disk)
        study(disk, "--unlock", changes=changes)
        study(disk, TABLES, changes=changes)
        study(tmp_path / "calm", TABLES, changes=changes)
        assert tables(disk) == tables(tmp_path / "calm")
    finally:
        run("umount", disk)


@needs_root
def test_jobs_that_start_together_on_a_read_only_install(tmp_path):
    """Home is read-only too. They share one cache, and only one of them compiles each kernel."""
    (tmp_path / "home").mkdir()
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
    script = (
        'for d in "$1" "$2"; do mount --bind -o ro "$d" "$d"; done; shift 2; for n in 1 2 3 4; do "$@" '
        "--out $n.csv & done; wait"
    )
    score = [*STUDY[:-1], "score", DATA / "scoring/responses.csv", "--pool", DATA / "scoring/items.csv"]
    output = run(
        "unshare", "--mount", "bash", "-ec", script, "bash", ROOT, tmp_path / "home", *score, cwd=tmp_path, env=env
    )
    assert len({(tmp_path / f"{n}.csv").read_text() for n in (1, 2, 3, 4)}) == 1
    assert output.count("data loaded") == 3 * output.count("data saved") > 0


def test_rules_run_in_their_own_conda_environment(tmp_path):
    output = study(tmp_path / "conda", TABLES, "--sdm", "conda")
    assert "Activating conda environment" in output
    study(tmp_path / "plain", TABLES)
    assert tables(tmp_path / "conda") == tables(tmp_path / "plain")


def test_a_wheel_and_a_git_url_install_and_run_without_r(tmp_path):
    venv, work = tmp_path / "my venv", tmp_path / "my work"
    run(sys.executable, "-m", "venv", venv)
    pip = [venv / "bin/python", "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    env = {"PATH": f"{venv}/bin:/usr/bin:/bin", "HOME": os.environ["HOME"]}
    options = {"command": [str(venv / "bin/catdif"), "study"], "env": env, "changes": {"example": {}}}
    for source in [[next(tmp_path.glob("catdif-*.whl"))], ["--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"]]:
        run(*pip, "install", *source)
        shutil.rmtree(work, ignore_errors=True)
        assert "leaves out the audit and Table 2" in study(work, "fast", **options)
        page = (work / "results/tiny/native/report.html").read_text()
        assert "leaves out the audit and Table 2" in page
        assert "Table 1. " in page
        run("catdif", "demo", cwd=work, env=env)
        assert "flagged" in run(
            "catdif", "screen", "log.csv", "--pool", "items.csv", "--focal", "F", "--out", "review", cwd=work, env=env
        )

    refusal = study(work, fails=True, **options)
    assert "install.packages('lme4')" in refusal
    assert "Traceback" not in refusal
    assert not (work / "results/tiny/lme4").exists()
    run("catdif", "config", "quick", "mine.yaml", cwd=work, env=env)
    assert "results/mine/" in run("catdif", "study", "fast", "-n", "--configfile", "mine.yaml", cwd=work, env=env)
