"""The ``facesleuth`` command. Each subcommand imports what it needs, so ``--help`` is quick."""

from collections.abc import Callable

from facesleuth.cli import analyse, data, models
from facesleuth.cli.shell import launch, new_app

app = new_app(
    help="Tell AI-generated and tampered face photos from real ones.", no_args_is_help=True
)

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Photos": (analyse.scan, analyse.cam),
    "Data": (data.prepare, data.audit, data.forge),
    "Models": (models.train, models.evaluate, models.calibrate, models.export, models.info),
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    launch(app)
