"""Commands that give and score tests: simulate, replay, score and import-timss."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from catdif.cat.selection import RULES
from catdif.cat.settings import Population, Rules
from catdif.cli import options
from catdif.cli.options import ESTIMATOR, FILE, Command, Number, keep_inputs, read_inputs
from catdif.io.pool_source import STAND_IN, describe_pool, pool_files

_LONGEST_TEST = 2000


def _rule_options(defaults: Rules) -> Callable[[Command], Command]:
    return options.together(
        click.option(
            "--select",
            "--selection",
            "selection",
            type=click.Choice(list(RULES)),
            default=defaults.selection,
            help="The selection rule.",
        ),
        click.option("--estimator", type=ESTIMATOR, default=defaults.estimator, help="For provisional abilities."),
        click.option(
            "--final-estimator",
            type=ESTIMATOR,
            help="Default: mle for a simulated fixed-length test, else --estimator.",
        ),
        click.option(
            "--length",
            "--max-length",
            "length",
            type=click.IntRange(2, _LONGEST_TEST),
            help=f"Default: {defaults.length}, or with --stop-se the whole pool.",
        ),
        click.option("--stop-se", type=options.POSITIVE, help="Stop once the SE is at most this."),
        click.option("--min-length", type=click.IntRange(1), default=defaults.min_length, help="With --stop-se."),
        click.option("--se-kind", type=options.SE_KIND, help="Default: posterior for eap, information for mle."),
        click.option(
            "--max-exposure",
            type=Number(0, 1, min_open=True),
            default=defaults.max_exposure,
            help="Largest share of examinees to see an item.",
        ),
        click.option(
            "--randomesque",
            type=click.IntRange(1),
            default=defaults.randomesque,
            help="Draw among this many best items.",
        ),
        click.option("--blueprint", type=FILE, help="Content shares in YAML, as {attribute: {value: share}}."),
        click.option(
            "--nodes",
            type=options.NODES,
            default=defaults.nodes,
            help="Grid points on [-4, 4] for the running estimate.",
        ),
        options.seed,
    )


def _settings(given: dict[str, Any], n_items: int) -> dict[str, Any]:
    length = given["length"] or (min(n_items, _LONGEST_TEST) if given["stop_se"] else Rules.length)
    if given["blueprint"] is None:
        return given | {"length": length}
    from catdif.montecarlo.config import read_yaml, validate

    blueprint = {"blueprint": read_yaml(given["blueprint"])}
    validate(blueprint, str(given["blueprint"]))
    return given | blueprint | {"length": length}


@click.command()
@options.pool_options("A pool file, or the folder of the TIMSS workbooks. Default: the generated stand-in.")
@click.option("--copies", type=click.IntRange(1, 100), default=1, help="Repeat the pool this often; the paper has 4.")
@click.option("--examinees", type=click.IntRange(1, 5_000_000), default=Population.examinees, help="How many.")
@_rule_options(Rules())
@click.option(
    "--focal-share", type=options.RATE, default=Population.focal_share, help="Of examinees in group F; the rest are R."
)
@click.option("--impact", type=Number(-4, 4), default=Population.impact, help="How many SDs lower the focal mean is.")
@click.option(
    "--focal-sd", type=Number(0, 4, min_open=True), default=Population.focal_sd, help="The reference SD is 1."
)
@click.option("--skew", type=Number(-2, 2), default=Population.skew, help="Of ability.")
@click.option("--dif-share", type=Number(0, 1), default=Population.dif_share, help="Of the pool that is biased.")
@click.option(
    "--dif-parameter", type=click.Choice(["a", "b"]), default=Population.dif_parameter, help="Where the DIF is."
)
@click.option("--dif-size", type=Number(-4, 4), default=Population.dif_size, help="Added to it for the focal group.")
@click.option("--drift", type=Number(0, 2), default=Population.drift, help="SD of errors in b, common to both groups.")
@click.option("--responses", type=FILE, help="Take a sample of these recorded examinees in place of generated ones.")
@options.out_table
@click.option("--pool-out", type=options.TableFile(), help="Also write the pool as used, with a column `biased`.")
def simulate(out: Path, pool_out: Path | None, **given: Any) -> None:
    """Simulate one administration of an adaptive test, by default under the first paper's rules."""
    from catdif.io.pools import pool_of
    from catdif.io.tables import write_table
    from catdif.montecarlo.simulator import Simulator, numbered

    given["pool"] = given["pool"] or STAND_IN
    keep_inputs([out, pool_out], [*pool_files(given["pool"]), given["responses"]])
    pool = pool_of(given)
    simulator = Simulator(_settings(given, len(pool)), pool)
    log, biased = simulator.run(given["seed"], replication=1)
    write_table(numbered(log).to_frame(pool.names), out)
    if pool_out:
        write_table(pool.table.assign(biased=biased), pool_out)
    content = "" if simulator.constraints.names else ", with no content blueprint"
    click.echo(
        f"Wrote {out}: {len(log.examinees):,} simulated tests on {describe_pool(given['pool'])} "
        f"({len(pool):,} items){content}."
    )


@click.command()
@click.argument("responses", type=FILE)
@options.pool_options("The items' parameters.", required=True)
@_rule_options(Rules(selection="mepv", estimator="eap", randomesque=1, nodes=33))
@options.out_table
@options.file_options
def replay(responses: Path, out: Path, **given: Any) -> None:
    """Give an adaptive test to recorded examinees. Items that one never answered are not given to them."""
    from catdif.cat import simulation
    from catdif.cat.administration import AdaptiveTest
    from catdif.io.tables import write_table
    from catdif.montecarlo.settings import pick

    data, pool = read_inputs(responses, given, [out])
    assert pool is not None
    given["final_estimator"] = given["final_estimator"] or given["estimator"]
    test = AdaptiveTest(pool, pick(Rules, _settings(given, len(pool))))
    log = simulation.replay(test, data.log, simulation.streams(given["seed"]))
    write_table(log.to_frame(pool.names), out)
    click.echo(f"Wrote {out}: {len(log.examinees):,} tests of {log.responses.lengths.mean():.1f} items on average.")


@click.command()
@click.argument("responses", type=FILE)
@options.pool_options("The items' parameters.", required=True)
@click.option(
    "--estimator", type=ESTIMATOR, default="mle", help="mle: the global maximum on [-4, 4]. eap: under a N(0, 1) prior."
)
@options.out_table
@options.file_options
def score(responses: Path, out: Path, estimator: str, **given: Any) -> None:
    """Estimate each examinee's ability and its standard error."""
    from catdif.io.tables import write_table
    from catdif.irt.scoring import Scorer

    data, pool = read_inputs(responses, given, [out])
    assert pool is not None
    theta, se = getattr(Scorer(pool.items), estimator)(data.log.responses)
    write_table(data.log.examinees[["examinee"]].assign(theta=theta, se=se), out)
    click.echo(f"Wrote {out}: {len(theta):,} examinees.")


@click.command("import-timss")
@click.argument("parameters", type=FILE)
@click.argument("information", type=FILE)
@options.out_table
def import_timss(parameters: Path, information: Path, out: Path) -> None:
    """Turn the TIMSS 2019 item parameter and item information workbooks into a pool file."""
    from catdif.io.tables import write_table
    from catdif.io.timss import read_timss

    table = read_timss(parameters, information).table
    write_table(table, out)
    models = ", ".join(f"{count} {model}" for model, count in table["model"].value_counts().items())
    click.echo(
        f"Wrote {out}: {len(table)} items ({models}). TIMSS's own scale is --scaling 1.7; the first paper's is 1."
    )


COMMANDS = [simulate, replay, score, import_timss]
