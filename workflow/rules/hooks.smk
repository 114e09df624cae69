# What happens as a run starts and ends.


def products():
    """What each job that is not of one condition can write, and the stamp that it must have been made under."""
    second_table = files_of(Path(f"{OUT}/{{engine}}"), "tables", TABLES_FROM_R)
    for name, stamp in STAMPS.items():
        outputs = getattr(rules, name).output
        files = [*outputs, *(second_table if name == "report_example" else [])]
        for engine in ENGINES:
            paths = [Path(str(file).format(engine=engine)) for file in files]
            yield superseded.Product(Path(outputs.receipt.format(engine=engine)), stamp, paths)


def set_aside(files):
    if count := superseded.set_aside(Path(OUT), files):
        place = superseded.superseded_path(Path(OUT), Path(OUT))
        print(f"Moved {count:,} files that the present config and code do not give to {place}.", file=sys.stderr)


onstart:
    for line in [*READ, *(f"Note: {note}" for note in WITHOUT_R)]:
        print(line, file=sys.stderr)
    manifest = {"design": DESIGN, "stages": STAGES, "read": READ}
    try:
        write_text(json.dumps(manifest, indent=1), Path(OUT, MANIFEST))
        if not RUN.is_forced:
            superseded.keep_reusable_fits(Path(OUT), PLAN)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


onsuccess:
    set_aside([*superseded.stale_products(products()), *superseded.stale_data(Path(OUT), PLAN)])
    for path in RUN.target_files():
        if path.endswith(".html"):
            print(f"Report: {Path(path).resolve()}", file=sys.stderr)


onerror:
    # Stored data stay where they are until a run ends well, since a message may have named them.
    set_aside(superseded.stale_products(products()))
    print("The run has stopped. Finished jobs are kept, and the same command goes on from them.", file=sys.stderr)
