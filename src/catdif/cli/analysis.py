"""Commands that analyse a user's responses: screen, posthoc and demo."""

from pathlib import Path
from typing import Any

import click

from catdif.cli import options
from catdif.cli.options import FILE, RATE, comma_list, read_inputs
from catdif.dif.registry import METHODS, PURIFIED, method_named
from catdif.errors import InputError
from catdif.posthoc.settings import PosthocSettings
from catdif.screening.settings import CHOICES, DEFAULT_METHOD, ScreeningSettings

_reference = click.option("--reference", metavar="VALUE", help="The reference group. Needed with more than two groups.")


@click.command()
@click.argument("responses", type=FILE)
@options.pool_options("The items' parameters. Without it they are calibrated from the responses.")
@click.option(
    "--focal",
    multiple=True,
    metavar="VALUE",
    help="A focal group; repeat for more. With --reference alone, all others.",
)
@_reference
@options.out_folder
@click.option(
    "--methods",
    multiple=True,
    callback=comma_list,
    metavar="A,B",
    help=(
        f"Methods besides {DEFAULT_METHOD}: {', '.join(list(METHODS)[1:])}. Add {PURIFIED} to one that "
        "matches on a score."
    ),
)
@click.option("--anchors", multiple=True, callback=comma_list, metavar="ITEMS", help="Items known to be free of DIF.")
@click.option("--alpha", type=RATE, default=ScreeningSettings.alpha, help="Level for the adjusted p.")
@click.option(
    "--min-effect",
    type=options.Number(0),
    default=METHODS[DEFAULT_METHOD].threshold,
    help="The least shift that mml flags, in logits.",
)
@click.option(
    "--calibrate",
    type=click.Choice(CHOICES["calibrate"], case_sensitive=False),
    default=ScreeningSettings.calibrate,
    help="The model, without --pool.",
)
@click.option(
    "--estimator",
    type=options.ESTIMATOR,
    default=ScreeningSettings.estimator,
    help="For provisional abilities that the log lacks.",
)
@click.option(
    "--engine", type=click.Choice(CHOICES["engine"]), default=ScreeningSettings.engine, help="For m6, s1 to s3 and lr."
)
@options.file_options
def screen(responses: Path, out: Path, methods: tuple[str, ...], **given: Any) -> None:
    """Find the items that function differently for a group.

    RESPONSES is a log (examinee, item, response, group) or a matrix (examinee, group, a column an item).
    """
    from tqdm import tqdm

    from catdif.io.output import write_csv, write_text, write_workbook
    from catdif.montecarlo.settings import pick
    from catdif.screening.analysis import run_screening
    from catdif.screening.report import screening_page, terminal_summary

    settings = pick(ScreeningSettings, given | {"more_methods": methods})
    table, workbook, page = out / "items.csv", out / "items.xlsx", out / "report.html"
    steps = 2 + (not given["pool"]) + max(len(settings.focal), 1) * (1 + len(settings.methods))
    with tqdm(
        desc="Reading", total=steps, disable=None, leave=False, bar_format="{desc} {bar:20} {n}/{total} [{elapsed}]"
    ) as bar:

        def begin(step: str) -> None:
            bar.n, bar.total = bar.n + 1, max(bar.total, bar.n + 2)
            bar.set_description_str(step)

        data, pool = read_inputs(responses, given, [table, workbook, page])
        screening = run_screening(data, pool, settings, begin)
        begin("Writing the report")
        inputs = {
            "Responses": (
                f"{responses.name}: {len(data.log.responses.item):,} responses from "
                f"{len(data.log.examinees):,} examinees"
            ),
            "Pool": f"{Path(given['pool']).name}, D = {given['scaling']:g}"
            if pool
            else f"calibrated from these responses ({settings.calibrate})",
            "Codes for not answered": ", ".join(["blank", *given["missing"]]),
        }
        html = screening_page(screening, settings, inputs)
        write_csv(screening.table, table)
        write_workbook(screening.table, workbook)
        write_text(html, page)
    click.echo("\n".join([*terminal_summary(screening), f"Report: {page}"]))


@click.command()
@click.argument("responses", type=FILE)
@options.pool_options("The items' parameters. Without it they are calibrated as Rasch items.")
@click.option("--focal", required=True, metavar="VALUE", help="The focal group.")
@_reference
@options.out_folder
@click.option("--method", default=PosthocSettings.method, help="The DIF method that chooses the items to remove.")
@click.option("--alpha", type=RATE, default=PosthocSettings.alpha, help="Level for its unadjusted p.")
@click.option(
    "--stop-se", type=options.POSITIVE, default=PosthocSettings.stop_se, help="The adaptive test stops at this SE."
)
@click.option(
    "--se-kind", type=options.SE_KIND, default=PosthocSettings.se_kind, help="The posterior SD, or 1 / √information."
)
@click.option("--nodes", type=options.NODES, default=PosthocSettings.nodes, help="Quadrature nodes on [-4, 4].")
@click.option(
    "--source",
    type=click.Choice(["replay", "generate"]),
    default=PosthocSettings.source,
    help="Of the adaptive test's responses.",
)
@click.option(
    "--ability-mean",
    type=options.Number(-3, 3),
    default=PosthocSettings.ability_mean,
    help="Origin of the calibrated scale.",
)
@click.option(
    "--resamples", type=click.IntRange(100), default=PosthocSettings.resamples, help="For the bootstrap intervals."
)
@options.seed
@options.file_options
def posthoc(responses: Path, out: Path, **given: Any) -> None:
    """Measure what biased items do to the scores of an adaptive test replayed on RESPONSES."""
    from catdif.montecarlo.settings import pick
    from catdif.posthoc.analysis import run_posthoc
    from catdif.posthoc.report import publish_posthoc
    from catdif.report.style import use_style

    method_named(given["method"])
    data, pool = read_inputs(responses, given, out.glob("tables/posthoc_*"))
    study = run_posthoc(data, pool, given["focal"], given["reference"], pick(PosthocSettings, given))
    use_style()
    click.echo("\n".join([*publish_posthoc(study, out)["findings"], f"Report: {out / 'report.html'}"]))


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
def demo(folder: Path) -> None:
    """Write a small generated log and its pool, to try `screen` on."""
    from catdif.io.output import write_csv
    from catdif.montecarlo.settings import SIMULATION_DEFAULTS
    from catdif.montecarlo.simulator import Simulator, numbered

    log_file, pool_file = folder / "log.csv", folder / "items.csv"
    for file in (log_file, pool_file):
        if file.exists():
            raise InputError(f"{file}: exists already. Name another folder.")
    example = {"examinees": 3000, "length": 20, "max_exposure": 0.15, "impact": 0.5, "dif_share": 0.08, "dif_size": 0.7}
    simulator = Simulator(SIMULATION_DEFAULTS | example)
    log, biased = simulator.run(seed=1, replication=1)
    write_csv(
        numbered(log).to_frame(simulator.pool.names)[["examinee", "group", "position", "item", "response"]], log_file
    )
    write_csv(simulator.pool.table, pool_file)
    click.echo(f"Wrote generated stand-in data to {log_file} and {pool_file}.")
    click.echo(
        f"These items were made {example['dif_size']} logits harder for group F: "
        f"{', '.join(simulator.pool.names[biased])}"
    )


COMMANDS = [screen, posthoc, demo]
