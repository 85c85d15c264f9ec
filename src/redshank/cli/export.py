"""`redshank export`: a model for a phone or desktop client, as in end-to-end encrypted chat."""

from pathlib import Path

import click

from redshank.cli.common import notice

_BUILT_IN = "builtin"


@click.command()
@click.argument("model", default=_BUILT_IN)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder, or an earlier export to replace.",
)
def export(model: str, out: Path) -> None:
    """Write MODEL as an int8 model of at most 25 MB, to run on a device.

    MODEL is a model folder, or `builtin`, which is the default. DIR also gets test vectors, and
    CLIENT.md, from which a client can be written.

    Example: redshank export my-model --out device-model
    """
    from redshank.device.export import PAGE, export_model

    folder = export_model(None if model == _BUILT_IN else model, out)
    size = sum(file.stat().st_size for file in folder.path.iterdir())
    notice(
        f"Wrote {folder.name} {folder.provenance['from']} to {out} ({size / 1e6:.1f} MB). "
        f"Start with {out / PAGE}."
    )
